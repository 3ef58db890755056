package io.infergate.gateway.location;

import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** An allowed location as a file of this machine, for a program that must seek in it. */
public record LocalCopy(Path path, boolean temporary) implements AutoCloseable {
  private static final long MOST_BYTES = 16L << 30;
  private static final Duration LONGEST = Duration.ofHours(1);
  private static final Set<LocalCopy> DOWNLOADS = ConcurrentHashMap.newKeySet();

  /** For the end of the process, which may come before the thread that would close one. */
  public static void deleteAll() {
    DOWNLOADS.forEach(LocalCopy::close);
  }

  /** Blocks while it downloads, which an interrupt stops. */
  public static LocalCopy of(String text, Locations locations) {
    Location location = Location.parse(text);
    try {
      if (location instanceof Location.File file) {
        return new LocalCopy(locations.fetcher().files().resolve(file.path()), false);
      }
      LocalCopy copy = new LocalCopy(Files.createTempFile("infergate-", null), true);
      DOWNLOADS.add(copy);
      try {
        return locations.fetcher().read(location, null, LONGEST, copy::fill).orElseThrow();
      } catch (RuntimeException e) {
        copy.close();
        throw e;
      }
    } catch (IOException e) {
      throw Fetcher.outage(e);
    }
  }

  @Override
  public void close() {
    if (temporary) {
      var unused = path.toFile().delete();
      DOWNLOADS.remove(this);
    }
  }

  private LocalCopy fill(Content content) throws IOException {
    try (OutputStream sink = Files.newOutputStream(path, WRITE, TRUNCATE_EXISTING)) {
      content.copyTo(sink, MOST_BYTES);
    }
    return this;
  }
}
