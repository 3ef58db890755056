package io.infergate.gateway.location;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** An allowed location as a file of this machine, for a program that must seek in it. */
public record LocalCopy(Path path, boolean temporary) implements AutoCloseable {
  private static final long MOST_BYTES = 16L << 30;
  private static final Duration LONGEST = Duration.ofHours(1);

  /** Blocks while it downloads, which an interrupt stops. */
  public static LocalCopy of(String text, Locations locations) {
    Location location = Location.parse(text);
    try {
      if (location instanceof Location.File file) {
        return new LocalCopy(locations.fetcher().files().resolve(file.path()), false);
      }
      LocalCopy copy = new LocalCopy(Files.createTempFile("infergate-", null), true);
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
    }
  }

  private LocalCopy fill(Content content) throws IOException {
    try (OutputStream sink = Files.newOutputStream(path)) {
      content.copyTo(sink, MOST_BYTES);
    }
    return this;
  }
}
