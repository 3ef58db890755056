package io.infergate.models.cache;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.zip.CRC32C;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;

/**
 * Values by key, in a SQLite file of bounded size that any number of processes may share. It opens
 * on first use, and no method fails: whatever goes wrong is a miss.
 *
 * <p>Row ids grow with time, so the lowest are evicted. A row that is read is given a new id once
 * it has sunk into the older half. SQLite does not notice damage within a value, so each has a
 * checksum.
 */
public final class DiskCache implements AutoCloseable {
  static final String FILE = "results.sqlite";

  private static final Logger LOG = LoggerFactory.getLogger(DiskCache.class);
  private static final int LOCK_WAIT_MILLIS = 1000;
  // Resting this many times as long as a failure took bounds what a broken cache can cost.
  private static final int REST_FACTOR = 20;

  private static final String CREATE =
      "CREATE TABLE IF NOT EXISTS results (id INTEGER PRIMARY KEY, key BLOB UNIQUE, checksum INTEGER, value BLOB)";
  private static final String READ =
      """
      SELECT value, checksum, 2 * id < (SELECT min(id) FROM results) + (SELECT max(id) FROM results)
      FROM results WHERE key = ?""";
  private static final String WRITE =
      "INSERT OR REPLACE INTO results (key, checksum, value) VALUES (?, ?, ?)";
  private static final String EVICT =
      """
      DELETE FROM results WHERE id IN (SELECT id FROM results ORDER BY id LIMIT 16) AND ? <
        (SELECT (page_count - freelist_count) * page_size
         FROM pragma_page_count, pragma_freelist_count, pragma_page_size)""";

  private final Path folder;
  private final long maxBytes;
  private @Nullable Connection connection;
  private long restsUntil = System.nanoTime();
  private boolean warned;
  private boolean closed;

  public DiskCache(Path folder, long maxBytes) {
    this.folder = folder;
    this.maxBytes = maxBytes;
  }

  public synchronized byte @Nullable [] get(String key) {
    byte[] digest = DigestUtils.sha256(key);
    byte[][] found = new byte[1][];
    attempt(
        database -> {
          boolean old;
          try (PreparedStatement read = database.prepareStatement(READ)) {
            read.setBytes(1, digest);
            ResultSet row = read.executeQuery();
            byte[] value = row.next() ? row.getBytes(1) : null;
            if (value == null || row.getLong(2) != checksum(digest, value)) {
              return;
            }
            found[0] = value;
            old = row.getBoolean(3);
          }
          if (old) {
            write(database, digest, found[0]);
          }
        });
    return found[0];
  }

  public synchronized void put(String key, byte[] value) {
    attempt(database -> write(database, DigestUtils.sha256(key), value));
  }

  @Override
  public synchronized void close() {
    closed = true;
    disconnect();
  }

  private void write(Connection database, byte[] digest, byte[] value) throws SQLException {
    try (PreparedStatement write = database.prepareStatement(WRITE);
        PreparedStatement evict = database.prepareStatement(EVICT)) {
      write.setBytes(1, digest);
      write.setLong(2, checksum(digest, value));
      write.setBytes(3, value);
      write.executeUpdate();
      evict.setLong(1, maxBytes);
      evict.executeUpdate();
    }
  }

  private void attempt(Operation operation) {
    long start = System.nanoTime();
    if (closed || start - restsUntil < 0) {
      return;
    }
    try {
      if (connection == null) {
        connection = connect();
      }
      operation.run(connection);
    } catch (SQLException | IOException | RuntimeException | LinkageError e) {
      disconnect();
      boolean replaced = isDamage(e) && delete();
      long now = System.nanoTime();
      restsUntil = replaced ? now : now + REST_FACTOR * (now - start);
      if (!warned) {
        warned = true;
        LOG.warn(
            replaced
                ? "The cache in {} was damaged, and starts afresh: {}"
                : "The cache in {} cannot be used, so results may be computed again: {}",
            folder,
            e.toString());
      }
    }
  }

  private Connection connect() throws IOException, SQLException {
    Path file = folder.resolve(FILE);
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder, permissions("rwx------"));
    }
    try {
      Files.createFile(file, permissions("rw-------")); // SQLite's journals copy these.
    } catch (FileAlreadyExistsException e) {
      LOG.debug("Reusing {}", file);
    }
    SQLiteConfig config = new SQLiteConfig();
    config.setBusyTimeout(LOCK_WAIT_MILLIS);
    Connection database = config.createConnection("jdbc:sqlite:" + file.toUri());
    try (Statement statement = database.createStatement()) {
      statement.execute("PRAGMA journal_mode = WAL");
      statement.execute("PRAGMA synchronous = NORMAL");
      statement.execute(CREATE);
      return database;
    } catch (SQLException e) {
      database.close();
      throw e;
    }
  }

  private void disconnect() {
    try (Connection unused = connection) {
      connection = null;
    } catch (SQLException e) {
      LOG.debug("Cannot close the cache in {}", folder, e);
    }
  }

  private static boolean isDamage(Throwable failure) {
    return failure instanceof SQLException sql
        && (sql.getErrorCode() == SQLiteErrorCode.SQLITE_CORRUPT.code
            || sql.getErrorCode() == SQLiteErrorCode.SQLITE_NOTADB.code);
  }

  private boolean delete() {
    try {
      for (String suffix : List.of("-wal", "-shm", "")) {
        Files.deleteIfExists(folder.resolve(FILE + suffix));
      }
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  private FileAttribute<?>[] permissions(String modes) {
    return folder.getFileSystem().supportedFileAttributeViews().contains("posix")
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(modes))
        }
        : new FileAttribute<?>[0];
  }

  private static long checksum(byte[] digest, byte[] value) {
    CRC32C checksum = new CRC32C();
    checksum.update(digest);
    checksum.update(value);
    return checksum.getValue();
  }

  private interface Operation {
    void run(Connection database) throws SQLException;
  }
}
