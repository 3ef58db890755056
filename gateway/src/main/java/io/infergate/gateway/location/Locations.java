package io.infergate.gateway.location;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.infergate.api.Caller;
import io.infergate.api.Fault;
import io.infergate.api.Image;
import io.infergate.api.UdfException;
import io.infergate.gateway.config.Config;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Gives the image at a location. It remembers each version's digest, which is all that a model's
 * cache asks for, so an unchanged file is read only if someone wants its bytes.
 */
public final class Locations {
  private static final long MOST_BYTES = 256 << 20;
  private static final long MOST_REMEMBERED = 200_000;

  private record Seen(@Nullable String version, String digest) {}

  /** What one query found. It gets the same for as long as it runs. */
  private record Found(String digest, WeakReference<Image> recent) {}

  private record Visit(String query, HashCode location) {}

  private final Fetcher fetcher;
  private final Duration timeout;
  private final Memory memory;
  private final Cache<HashCode, Seen> seen =
      Caffeine.newBuilder().maximumSize(MOST_REMEMBERED).build();
  private final AsyncCache<Visit, Found> visits =
      Caffeine.newBuilder()
          .maximumSize(MOST_REMEMBERED)
          .expireAfterAccess(Duration.ofHours(1))
          .buildAsync();

  /** With {@code anyFile}, this machine's files need no allowed prefix. */
  public Locations(Config.Images settings, boolean anyFile, Memory memory) {
    this.fetcher = new Fetcher(settings, anyFile);
    this.timeout = settings.timeout();
    this.memory = memory;
  }

  /** Blocks. A fault of the location itself is thrown only on use, so image_info can report it. */
  public Image image(String text, Caller caller) {
    try {
      return visit(Location.parse(text), caller);
    } catch (RuntimeException e) {
      UdfException failure = UdfException.from(e, Fault.INTERNAL);
      if (!failure.fault().isOfRow() && failure.fault() != Fault.UNREACHABLE) {
        throw failure;
      }
      return Image.deferred(
          null,
          () -> {
            throw failure;
          });
    }
  }

  Fetcher fetcher() {
    return fetcher;
  }

  private Image visit(Location location, Caller caller) {
    HashCode key = Hashing.sha256().hashString(location.toString(), StandardCharsets.UTF_8);
    Visit visit = new Visit(caller.query(), key);
    CompletableFuture<Found> mine = new CompletableFuture<>();
    CompletableFuture<Found> earlier = visits.asMap().putIfAbsent(visit, mine);
    if (earlier != null) {
      Found found = earlier.join();
      if (found == null) {
        return visit(location, caller);
      }
      Image recent = found.recent().get();
      return recent == null ? unread(location, found.digest()) : recent;
    }
    try {
      Image image = revalidate(location, key);
      mine.complete(new Found(image.digest(), new WeakReference<>(image)));
      return image;
    } finally {
      if (!mine.isDone()) { // A failure is never kept: whoever waits tries for itself.
        visits.asMap().remove(visit, mine);
        mine.complete(null);
      }
    }
  }

  private Image revalidate(Location location, HashCode key) {
    Optional<Seen> before =
        Optional.ofNullable(seen.getIfPresent(key))
            .or(
                () ->
                    memory
                        .recall("location " + key)
                        .map(note -> note.split(" ", 2))
                        .map(parts -> new Seen(parts[1], parts[0])));
    return fetcher
        .read(
            location,
            before.map(Seen::version).orElse(null),
            timeout,
            content -> {
              Image image = read(content);
              seen.put(key, new Seen(content.version(), image.digest()));
              if (content.version() != null) {
                memory.note("location " + key, image.digest() + " " + content.version());
              }
              return image;
            })
        .orElseGet(() -> unread(location, before.orElseThrow().digest()));
  }

  private Image unread(Location location, String digest) {
    return Image.deferred(digest, () -> readAgain(location, digest));
  }

  /** No fault here is a row's: other rows with the same content may be waiting for these bytes. */
  private byte[] readAgain(Location location, String digest) {
    try {
      Image image = fetcher.read(location, null, timeout, Locations::read).orElseThrow();
      if (image.digest().equals(digest)) {
        return image.bytes();
      }
    } catch (UdfException e) {
      if (!e.fault().isOfRow()) {
        throw e;
      }
    }
    throw new UdfException(Fault.OVERLOAD, "a file changed while the query ran; run it again");
  }

  private static Image read(Content content) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    content.copyTo(bytes, MOST_BYTES);
    return Image.of(bytes.toByteArray());
  }
}
