package io.infergate.gateway.location;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.infergate.api.Fault;
import io.infergate.api.FileVersion;
import io.infergate.api.UdfException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import okhttp3.Call;
import okhttp3.ConnectionPool;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** Reads files over HTTP. An {@code IOException} is a fault that may pass. */
final class WebFiles {
  private static final int MOST_REDIRECTS = 5;
  private static final Set<Integer> PASSING = Set.of(408, 425, 429, 500, 502, 503, 504);
  private static final Pattern S3_SETTINGS =
      Pattern.compile(
          "<Code>(InvalidAccessKeyId|SignatureDoesNotMatch|ExpiredToken|InvalidToken|RequestTimeTooSkewed|AuthorizationQueryParametersError|PermanentRedirect)<");
  private static final String ETAG = " etag ";

  private final AllowList allowed;
  private final OkHttpClient http;

  WebFiles(AllowList allowed, Duration patience) {
    this.allowed = allowed;
    this.http =
        new OkHttpClient.Builder()
            .followRedirects(false)
            .connectTimeout(patience)
            .readTimeout(patience)
            .connectionPool(new ConnectionPool(64, 1, TimeUnit.MINUTES))
            .build();
  }

  /** Follows redirects within the allowed prefixes. Empty if it still has the known version. */
  Optional<Content> open(Location.Web start, @Nullable String known, Duration limit)
      throws IOException {
    Location.Web location = start;
    for (int hop = 0; hop <= MOST_REDIRECTS; hop++) {
      allowed.check(location);
      String name = name(location.url().toString());
      Response response = get(location.url(), name, known, limit);
      HttpUrl next =
          response.isRedirect() ? location.url().resolve(header(response, "location")) : null;
      if (next == null) {
        return content(response, name, known);
      }
      response.close();
      location = new Location.Web(next);
    }
    throw Location.unusable("it redirects more than " + MOST_REDIRECTS + " times");
  }

  /** Reads a signed URL, whose query changes with every signing. */
  Optional<Content> openSigned(HttpUrl url, @Nullable String known, Duration limit)
      throws IOException {
    String name = name(url.newBuilder().query(null).toString());
    Response response = get(url, name, known, limit);
    Matcher code =
        S3_SETTINGS.matcher(response.code() == 200 ? "" : response.peekBody(2048).string());
    if (code.find()) { // Every row would fail alike, so it is no fault of this one.
      response.close();
      throw new UdfException(
          Fault.BAD_REQUEST,
          "S3 answers " + code.group(1) + "; check the credentials and region under images.s3");
    }
    return content(response, name, known);
  }

  /** With a known version, asks first in a way that costs no content. */
  private Response get(HttpUrl url, String name, @Nullable String known, Duration limit)
      throws IOException {
    Request.Builder request = new Request.Builder().url(url).header("accept-encoding", "identity");
    if (known != null && known.startsWith(name + ETAG)) {
      String etag = known.substring((name + ETAG).length());
      request.headers(
          request.build().headers().newBuilder().addUnsafeNonAscii("if-none-match", etag).build());
    } else if (known != null && known.startsWith(name)) {
      Response head = send(request.head().build(), limit);
      if (head.code() == 200 && known.equals(version(name, head.headers()))) {
        return head;
      }
      head.close();
    }
    return send(request.get().build(), limit);
  }

  private Response send(Request request, Duration limit) throws IOException {
    Call call = http.newCall(request);
    call.timeout().timeout(limit.toMillis(), TimeUnit.MILLISECONDS);
    return call.execute();
  }

  private static Optional<Content> content(Response response, String name, @Nullable String known)
      throws IOException {
    String version = response.code() == 200 ? version(name, response.headers()) : null;
    boolean unchanged = known != null && (response.code() == 304 || known.equals(version));
    if (response.code() == 200 && !unchanged) {
      return Optional.of(
          new Content(response.body().byteStream(), response.body().contentLength(), version));
    }
    response.close();
    if (unchanged) {
      return Optional.empty();
    }
    String answer = "its server answers " + response.code();
    if (PASSING.contains(response.code())) {
      throw new IOException(answer);
    }
    throw Location.unusable(answer);
  }

  private static @Nullable String version(String name, Headers headers) {
    String etag = headers.get("etag");
    if (etag != null && !etag.startsWith("W/")) {
      return name + ETAG + etag;
    }
    Instant modified = headers.getInstant("last-modified");
    Instant now = headers.getInstant("date");
    boolean settled =
        modified != null && now != null && modified.plus(FileVersion.SETTLING).isBefore(now);
    return settled ? name + " " + modified + " " + headers.get("content-length") : null;
  }

  /** A validator means something for one URL only. Versions are stored, so not the URL itself. */
  private static String name(String url) {
    return Hashing.sha256().hashString(url, UTF_8).toString();
  }

  private static String header(Response response, String name) {
    return Optional.ofNullable(response.header(name)).orElse("");
  }
}
