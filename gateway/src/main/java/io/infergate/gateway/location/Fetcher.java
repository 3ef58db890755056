package io.infergate.gateway.location;

import com.google.common.base.Suppliers;
import io.infergate.api.Caller;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.config.Config;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads any allowed location, and tries again while the fault may pass. */
final class Fetcher {
  private static final int ATTEMPTS = 4;
  private static final long FIRST_WAIT_MILLIS = 200;

  @FunctionalInterface
  interface Reader<T> {
    T read(Content content) throws IOException;
  }

  private final AllowList allowed;
  private final LocalFiles files;
  // Most runs read no URL, and should not wait for these libraries to load.
  private final Supplier<WebFiles> web;
  private final Supplier<S3Signer> s3;

  Fetcher(Config.Images settings, boolean anyFile) {
    this.allowed = new AllowList(settings.allow(), anyFile);
    this.files = new LocalFiles(allowed);
    this.web = Suppliers.memoize(() -> new WebFiles(allowed, settings.timeout()));
    this.s3 = Suppliers.memoize(() -> new S3Signer(settings.s3()));
  }

  LocalFiles files() {
    return files;
  }

  /** What the reader makes of the content, or empty if that still has the known version. */
  <T> Optional<T> read(
      Location location, @Nullable String known, Duration limit, Reader<T> reader) {
    for (int attempt = 1; ; attempt++) {
      try (Content content = open(location, known, limit).orElse(null)) {
        return content == null ? Optional.empty() : Optional.of(reader.read(content));
      } catch (IOException e) {
        if (attempt == ATTEMPTS || Caller.current().hasLeft()) {
          throw outage(e);
        }
        pause(FIRST_WAIT_MILLIS << (attempt - 1));
      }
    }
  }

  /** Not the row's fault, or a {@code try_} twin would drop good rows while storage is down. */
  static UdfException outage(IOException failure) {
    String reason =
        failure instanceof FileSystemException ofFile ? ofFile.getReason() : failure.getMessage();
    return new UdfException(
        Fault.UNREACHABLE, "cannot read a location for now: " + reason, failure);
  }

  private Optional<Content> open(Location location, @Nullable String known, Duration limit)
      throws IOException {
    if (location instanceof Location.File file) {
      return files.open(file.path(), known);
    }
    allowed.check(location);
    return location instanceof Location.S3 object
        ? web.get().openSigned(s3.get().sign(object), known, limit)
        : web.get().open((Location.Web) location, known, limit);
  }

  private static void pause(long millis) {
    try {
      Thread.sleep(millis + ThreadLocalRandom.current().nextLong(millis));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UdfException(Fault.CANCELLED, "the call was cancelled", e);
    }
  }
}
