package io.infergate.models.checkpoint;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One file on the hub. Like Python's client, this asks for its checksum with HEAD, since some
 * mirrors leave that out of their answer to GET.
 */
final class Download {
  /** The hub has no such model, revision or file. */
  static final class NotFound extends IOException {
    private static final long serialVersionUID = 1L;

    NotFound(String message) {
      super(message);
    }
  }

  private static final Logger LOG = LoggerFactory.getLogger(Download.class);
  private static final Pattern HASH = Pattern.compile("(?:W/)?\"?([0-9a-f]{40}|[0-9a-f]{64})\"?");
  private static final int SHA256_DIGITS = 64;
  private static final int MAX_REDIRECTS = 10;
  private static final int CONNECT_MILLIS = 20_000;
  // A caching mirror may stay silent while it fetches the whole file.
  private static final int SILENCE_MILLIS = 300_000;
  private static final int MEGABYTE = 1_000_000;

  private final String title;
  private final HubSettings settings;
  private final URI address;
  private String commit = "";
  private String etag = "";

  Download(HubSettings settings, String model, String revision, String file) throws IOException {
    this.title = model + "/" + file;
    String path = model + "/resolve/" + revision.replace("/", "%2F") + "/" + file;
    this.settings = settings;
    this.address = settings.endpoint().resolve(path);
    follow("HEAD").disconnect();
  }

  /** A failure in words: the JDK's messages often need their class's name to make sense. */
  static String explain(IOException failure) {
    return failure.getClass() == IOException.class || failure instanceof NotFound
        ? String.valueOf(failure.getMessage())
        : failure.toString();
  }

  /** The commit that the revision stands for; empty if the hub did not say. */
  String commit() {
    return commit;
  }

  /** The SHA-256 of a large file, or the Git hash of a small one. */
  String hash() throws IOException {
    Matcher hash = HASH.matcher(etag);
    if (!hash.matches()) {
      throw new IOException("the hub gave no checksum for it");
    }
    return hash.group(1);
  }

  /** Writes the content to a new file, and fails unless it is whole. */
  void saveTo(Path file) throws IOException {
    String promised = hash();
    HttpURLConnection response = follow("GET");
    long expected = response.getContentLengthLong();
    long received = 0;
    MessageDigest digest = DigestUtils.getSha256Digest();
    try (InputStream in = response.getInputStream();
        FileChannel channel = FileChannel.open(file, CREATE_NEW, WRITE)) {
      byte[] buffer = new byte[1 << 16];
      var out = Channels.newOutputStream(channel);
      for (int count; (count = in.read(buffer)) >= 0; received += count) {
        digest.update(buffer, 0, count);
        out.write(buffer, 0, count);
        report(received, received + count, expected);
      }
      channel.force(false);
    } finally {
      response.disconnect();
    }
    if (received < expected) {
      throw new IOException(
          "the connection ended after " + received + " of " + expected + " bytes");
    }
    String actual = HexFormat.of().formatHex(digest.digest());
    if (promised.length() == SHA256_DIGITS && !promised.equals(actual)) {
      throw new IOException("its SHA-256 is " + actual + ", but should be " + promised);
    }
  }

  /** Follows redirects by hand: only the hub may see the token, or vouch for the content. */
  private HttpURLConnection follow(String method) throws IOException {
    URI uri = address;
    for (int hop = 0; hop <= MAX_REDIRECTS; hop++) {
      if (!(uri.toURL().openConnection() instanceof HttpURLConnection connection)) {
        throw new IOException(uri + " is not an HTTP address");
      }
      boolean isHub = isOnHub(uri);
      connection.setRequestMethod(method);
      connection.setInstanceFollowRedirects(false);
      connection.setConnectTimeout(CONNECT_MILLIS);
      connection.setReadTimeout(SILENCE_MILLIS);
      connection.setRequestProperty("Accept", "*/*");
      if (isHub && settings.token().isPresent()) {
        connection.setRequestProperty("Authorization", "Bearer " + settings.token().get());
      }
      int status = connection.getResponseCode();
      if (isHub) {
        commit = header(connection, "X-Repo-Commit", commit);
        etag = header(connection, "X-Linked-Etag", etag);
        etag = etag.isEmpty() && status == 200 ? header(connection, "ETag", "") : etag;
      }
      if (status == 200) {
        return connection;
      }
      String location = header(connection, "Location", "");
      connection.disconnect();
      if (status / 100 != 3 || location.isEmpty()) {
        String answer = uri.getHost() + " answered " + status + advice(status);
        throw status == 404 && method.equals("HEAD")
            ? new NotFound(answer)
            : new IOException(answer);
      }
      uri = uri.resolve(location);
      if (method.equals("HEAD") && !isOnHub(uri) && !etag.isEmpty()) {
        return connection; // The hub has said all that is needed.
      }
    }
    throw new IOException("too many redirects");
  }

  private boolean isOnHub(URI uri) {
    return address.getScheme().equals(uri.getScheme())
        && Objects.equals(address.getAuthority(), uri.getAuthority());
  }

  private static String header(HttpURLConnection connection, String name, String otherwise) {
    return Objects.requireNonNullElse(connection.getHeaderField(name), otherwise);
  }

  private static String advice(int status) {
    return switch (status) {
      case 401, 403 -> "; check the name, and set HF_TOKEN if the model is private or gated";
      case 404 -> "; there is no such model, revision or file";
      default -> "";
    };
  }

  /** Logs each tenth of a large file. */
  private void report(long before, long now, long total) {
    if (total >= 10 * MEGABYTE && (before == 0 || before * 10 / total < now * 10 / total)) {
      LOG.info("Downloading {}: {}% of {} MB", title, now * 100 / total, total / MEGABYTE);
    }
  }
}
