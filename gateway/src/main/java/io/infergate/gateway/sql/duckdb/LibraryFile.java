package io.infergate.gateway.sql.duckdb;

import com.sun.jna.Platform;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.jar.JarEntry;

/** DuckDB's native library, unpacked once from the JDBC jar, since that takes half a second. */
final class LibraryFile {
  private LibraryFile() {}

  /** The library in {@code folder} or, if that cannot be written, in a temporary file. */
  static Path in(Path folder) {
    String system = Platform.isMac() ? "macos" : Platform.isWindows() ? "windows" : "linux";
    String platform = system + (Platform.isARM() ? "_arm64" : "_amd64");
    URL url = LibraryFile.class.getResource("/libduckdb_java.so_" + platform);
    if (url == null) {
      throw new SqlException("DuckDB has no build for " + platform);
    }
    try {
      try {
        return unpack(url, folder);
      } catch (IOException unwritable) {
        Path temporary = Files.createTempDirectory("infergate");
        temporary.toFile().deleteOnExit();
        Path library = unpack(url, temporary);
        library.toFile().deleteOnExit();
        return library;
      }
    } catch (IOException e) {
      throw new SqlException("cannot unpack DuckDB's library: " + e, e);
    }
  }

  private static Path unpack(URL url, Path folder) throws IOException {
    JarEntry entry = ((JarURLConnection) url.openConnection()).getJarEntry();
    Path library = folder.resolve(System.mapLibraryName("duckdb-%08x".formatted(entry.getCrc())));
    if (Files.exists(library) && Files.size(library) == entry.getSize()) {
      return library;
    }
    // A temporary file is private to its owner, and stays so when it is written in place.
    Path partial = Files.createTempFile(Files.createDirectories(folder), "duckdb", ".partial");
    try {
      try (InputStream from = url.openStream();
          var to = Files.newOutputStream(partial)) {
        from.transferTo(to);
      }
      return Files.move(partial, library, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(partial);
    }
  }
}
