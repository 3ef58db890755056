package io.infergate.gateway.location;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.infergate.api.Caller;
import io.infergate.api.Fault;
import io.infergate.api.FileVersion;
import io.infergate.api.Image;
import io.infergate.api.UdfException;
import io.infergate.gateway.config.Config;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocationsTest {
  private static final String REFUSED = "under no prefix in images.allow";

  @TempDir private Path folder;
  private final Map<String, String> notes = new HashMap<>();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final AtomicInteger outages = new AtomicInteger();
  private volatile String content = "first";
  private HttpServer web;
  private String site;
  private int timeoutSeconds = 60;
  private Locations locations;

  @BeforeEach
  void start() throws IOException {
    web = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    web.createContext("/", this::answer);
    web.setExecutor(Executors.newCachedThreadPool());
    web.start();
    site = "http://127.0.0.1:" + web.getAddress().getPort();
    Files.createDirectory(folder.resolve("open"));
    locations = newProcess();
  }

  @AfterEach
  void stop() {
    web.stop(0);
  }

  @Test
  void aPathAndAFileUrlAreRead() throws IOException {
    Path file = Files.writeString(folder.resolve("open/a #1 100%.jpg"), "pixels");

    assertThat(text(file.toString())).isEqualTo("pixels");
    assertThat(text(file.toUri().toString())).isEqualTo("pixels");
    assertThat(text(file.toFile().toURI().toString())).isEqualTo("pixels");
    assertRowFails(folder + "/open/missing.jpg", "no such file");
    assertRowFails(folder + "/open", "a folder");
    assertRowFails("gopher://127.0.0.1/a", "must be a path, or start with");
    assertRowFails("", "empty");
  }

  @Test
  void noPathLeavesItsPrefix() throws IOException {
    Path secret = Files.writeString(folder.resolve("open-secret"), "secret");
    Files.createSymbolicLink(folder.resolve("open/link"), secret);
    Files.createSymbolicLink(folder.resolve("open/up"), folder);

    for (String path :
        List.of(
            "open-secret", "missing", "open/../open-secret", "open/link", "open/up/open-secret")) {
      assertRowFails(folder + "/" + path, REFUSED);
    }
    assertRowFails(folder.toUri() + "open/%2e%2e/open-secret", REFUSED);
  }

  @Test
  void noUrlLeavesItsPrefix() {
    for (String path :
        List.of("/open-secret", "/open/../secret", "/open/%2e%2e/secret", "/open\\..\\secret")) {
      assertRowFails(site + path, REFUSED);
    }
    for (String path :
        List.of("/open/..%2fsecret", "/open/..;/secret", "/open/%252e%252e/secret")) {
      assertRowFails(site + path, "holds '..'");
    }
    assertRowFails(site.replace("//", "//user:hunter2@") + "/open/a", "user name");
    assertRowFails("s3://bucket/open-secret", REFUSED);
    assertRowFails("s3://bucket/open/../secret", "holds '..'");
    assertThat(requests).isEmpty();

    assertThat(text(site + "/open/to?/open/tagged")).isEqualTo("first");
    assertRowFails(site + "/open/to?/secret", REFUSED);
    assertRowFails(site + "/open/loop", "redirects more than 5 times");
    assertThat(requests).noneMatch(request -> request.contains("/secret"));
  }

  @Test
  void aHostMustMatchExactly() {
    Location prefix = Location.parse("https://cdn.example.org");

    assertThat(Location.parse("HTTPS://CDN.example.org:443/a b.jpg").isWithin(prefix)).isTrue();
    assertThat(
            List.of(
                "https://cdn.example.org.test/a",
                "https://xcdn.example.org/a",
                "http://cdn.example.org/a",
                "https://cdn.example.org:8443/a"))
        .noneMatch(url -> Location.parse(url).isWithin(prefix));
  }

  @Test
  void aUrlIsRevalidatedOncePerQueryAndReadOncePerVersion() {
    String url = site + "/open/tagged";
    String first = digest(url, "q1");

    assertThat(List.of(digest(url, "q1"), digest(url, "q2"), digest(url, "q2")))
        .containsOnly(first);
    locations = newProcess();
    assertThat(digest(url, "q3")).isEqualTo(first);
    content = "second";
    assertThat(digest(url, "q4")).isEqualTo(Image.of("second".getBytes(UTF_8)).digest());
    assertThat(requests)
        .containsExactly(
            "GET /open/tagged 200",
            "GET /open/tagged 304",
            "GET /open/tagged 304",
            "GET /open/tagged 200");
  }

  @Test
  void withoutATagTheDateDecidesAndWithoutEitherItIsReadAgain() {
    for (String query : List.of("q1", "q2")) {
      digest(site + "/open/dated", query);
      digest(site + "/open/bare", query);
    }

    assertThat(requests)
        .containsExactly(
            "GET /open/dated 200",
            "GET /open/bare 200",
            "HEAD /open/dated 200",
            "GET /open/bare 200");
  }

  @Test
  void aChangedFileIsNoticedThoughItsSizeAndTimeAreTheSame() throws Exception {
    Path file = Files.writeString(folder.resolve("open/a"), "one");
    FileTime written = Files.getLastModifiedTime(file);
    Thread.sleep(FileVersion.SETTLING.toMillis() + 100);
    String first = digest(file.toString(), "q1");
    Image unread = locations.image(file.toString(), new Caller());

    Files.setLastModifiedTime(Files.writeString(file, "two"), written);

    assertThat(notes.values()).isNotEmpty().noneMatch(note -> note.contains(folder.toString()));
    assertThat(unread.digest()).isEqualTo(first);
    assertThatThrownBy(unread::bytes).hasMessageContaining("changed while the query ran");
    assertThat(text(file.toString())).isEqualTo("two");
  }

  @Test
  void aPassingFaultIsRetriedAndALastingOneFailsTheCall() {
    outages.set(2);
    assertThat(text(site + "/open/bare")).isEqualTo("first");

    outages.set(100);
    UdfException down =
        catchThrowableOfType(UdfException.class, () -> text(site + "/open/bare?signature=hunter2"));
    assertThat(down.fault()).isEqualTo(Fault.UNREACHABLE);
    assertThat(down).hasMessageContaining("503").hasMessageNotContaining("hunter2");
  }

  @Test
  void aFetchIsBoundedInSizeAndTime() {
    assertRowFails(site + "/open/gone?signature=hunter2", "answers 404");
    assertRowFails(site + "/open/huge", "over the limit of 256 MiB");
    timeoutSeconds = 1;
    locations = newProcess();
    assertThatThrownBy(() -> text(site + "/open/dripping")).hasMessageContaining("timeout");
  }

  private void answer(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getPath();
    String tag = '"' + content + '"';
    var headers = exchange.getResponseHeaders();
    int status = outages.getAndDecrement() > 0 ? 503 : 200;
    long length = content.length();
    switch (path) {
      case "/open/tagged" -> {
        headers.set("etag", tag);
        status = tag.equals(exchange.getRequestHeaders().getFirst("if-none-match")) ? 304 : 200;
      }
      case "/open/dated" -> {
        headers.set("last-modified", "Mon, 01 Jan 2024 00:00:00 GMT");
        headers.set("content-length", String.valueOf(length));
      }
      case "/open/to", "/open/loop" -> {
        headers.set(
            "location", Optional.ofNullable(exchange.getRequestURI().getQuery()).orElse(path));
        status = 302;
      }
      case "/open/gone" -> status = 404;
      case "/open/huge" -> length = 1L << 30;
      case "/open/dripping" -> length = 0;
      default -> {}
    }
    requests.add(exchange.getRequestMethod() + " " + path + " " + status);
    boolean hasBody = status == 200 && exchange.getRequestMethod().equals("GET");
    try (exchange) {
      exchange.sendResponseHeaders(status, hasBody ? length : -1);
      while (hasBody) {
        exchange.getResponseBody().write(content.getBytes(UTF_8));
        exchange.getResponseBody().flush();
        hasBody = length == 0;
        LockSupport.parkNanos(hasBody ? 100_000_000 : 0);
      }
    }
  }

  private Locations newProcess() {
    var s3 =
        new Config.S3(
            Optional.of(site),
            "us-east-1",
            Optional.of("a"),
            Optional.of("b"),
            Config.S3.Credentials.ENVIRONMENT);
    List<String> allowed = List.of(folder + "/open", site + "/open/", "s3://bucket/open");
    return new Locations(
        new Config.Images(allowed, timeoutSeconds, s3),
        false,
        new Memory() {
          @Override
          public Optional<String> recall(String key) {
            return Optional.ofNullable(notes.get(key));
          }

          @Override
          public void note(String key, String value) {
            notes.put(key, value);
          }
        });
  }

  private String digest(String location, String query) {
    return locations.image(location, new Caller(query)).digest();
  }

  private String text(String location) {
    return new String(locations.image(location, new Caller()).bytes(), UTF_8);
  }

  private void assertRowFails(String location, String reason) {
    UdfException failure = catchThrowableOfType(UdfException.class, () -> text(location));
    assertThat(failure)
        .as(location)
        .hasMessageContaining(reason)
        .hasMessageNotContaining("hunter2");
    assertThat(failure.fault()).isEqualTo(Fault.BAD_INPUT);
  }
}
