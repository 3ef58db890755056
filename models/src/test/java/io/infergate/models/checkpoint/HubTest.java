package io.infergate.models.checkpoint;

import static io.infergate.api.Fault.MODEL_UNAVAILABLE;
import static io.infergate.models.Fixtures.assertFault;
import static io.infergate.models.checkpoint.Checkpoint.CONFIG;
import static io.infergate.models.checkpoint.Checkpoint.WEIGHTS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Downloads from a hub on loopback that, like the real one, sends large files to another host. */
class HubTest {
  private static final String COMMIT = "c".repeat(40);
  private static final String CONTENT = "weights".repeat(50_000);
  private static final String SHA256 = DigestUtils.sha256Hex(CONTENT);

  @TempDir Path cache;
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final Map<String, String> environment = new HashMap<>();
  private volatile String served = CONTENT;
  private HttpServer hub;
  private HttpServer storage;
  private Path root;

  @BeforeEach
  void start() throws IOException {
    hub = serve("hub", this::answerAsHub);
    storage =
        serve("storage", exchange -> send(exchange, "0".repeat(64), served, CONTENT.length()));
    environment.put("HF_ENDPOINT", address(hub));
    environment.put("HF_HUB_CACHE", cache.toString());
    root = cache.resolve("models--acme--net");
  }

  @AfterEach
  void stop() {
    hub.stop(0);
    storage.stop(0);
  }

  @Test
  void fillsTheStandardCacheAndThenNeedsNoNetwork() {
    Path file = open(null).file(WEIGHTS);

    assertThat(file)
        .isEqualTo(root.resolve("snapshots/" + COMMIT + "/" + WEIGHTS))
        .hasContent(CONTENT);
    assertThat(root.resolve("blobs/" + SHA256)).hasContent(CONTENT);
    assertThat(root.resolve("refs/main")).hasContent(COMMIT);
    requests.clear();
    assertThat(open(null).file(WEIGHTS)).isEqualTo(open(COMMIT).file(WEIGHTS)).isEqualTo(file);
    assertThat(requests).isEmpty();
  }

  @Test
  void theTokenFollowsRedirectsWithinTheHubOnly() {
    environment.put("HF_TOKEN", "secret");

    assertThat(open(COMMIT).file(CONFIG)).hasContent("{}");
    assertThat(open(COMMIT).file(WEIGHTS)).hasContent(CONTENT);
    assertThat(requests).containsOnly("hub Bearer secret", "storage null");
  }

  @Test
  void aBadDownloadLeavesNothingAndIsTriedAgain() throws IOException {
    Checkpoint checkpoint = open(COMMIT);
    served = CONTENT.replace('w', 'h');
    assertFault(MODEL_UNAVAILABLE, () -> checkpoint.file(WEIGHTS))
        .contains(WEIGHTS, "SHA-256", SHA256);
    served = CONTENT.substring(0, 100_000);
    assertFault(MODEL_UNAVAILABLE, () -> checkpoint.file(WEIGHTS))
        .contains("cannot download " + WEIGHTS);
    assertThat(files()).isEmpty();

    served = CONTENT;
    assertThat(checkpoint.file(WEIGHTS)).hasContent(CONTENT);
  }

  @Test
  void clientsThatShareOnlyTheFolderMayRace() throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(4);
    Callable<String> fetch = () -> Files.readString(open(null).file(WEIGHTS));

    for (Future<String> content : pool.invokeAll(Collections.nCopies(4, fetch))) {
      assertThat(content.get()).isEqualTo(CONTENT);
    }
    pool.shutdown();
    assertThat(files()).containsExactlyInAnyOrder(SHA256, "main", WEIGHTS);
  }

  @Test
  void offlineReadsWhatPythonLeftAndAsksForNothing() throws IOException {
    environment.put("HF_HUB_OFFLINE", "1");
    Files.writeString(Files.createDirectories(root.resolve("refs")).resolve("main"), COMMIT);
    Files.writeString(
        Files.createDirectories(root.resolve("snapshots/" + COMMIT)).resolve(CONFIG), "{}");

    assertThat(open(null).file(CONFIG)).hasContent("{}");
    assertFault(MODEL_UNAVAILABLE, () -> open(null).file(WEIGHTS))
        .contains(WEIGHTS, "HF_HUB_OFFLINE");
    assertThat(requests).isEmpty();
  }

  @Test
  void refusalsSayWhatToDo() {
    assertFault(MODEL_UNAVAILABLE, () -> open(COMMIT).file("other.json"))
        .contains("other.json", "404");
    assertFault(MODEL_UNAVAILABLE, () -> Checkpoint.open("acme/gated", null, environment))
        .contains("401", "HF_TOKEN");
    assertFault(MODEL_UNAVAILABLE, () -> Checkpoint.open("./nowhere", null, environment))
        .contains("no folder ./nowhere");
    assertFault(MODEL_UNAVAILABLE, () -> open("../main")).contains("not a commit, branch or tag");
  }

  @Test
  void aFileThatTheHubLacksIsAskedForOnce() {
    assertThat(open(COMMIT).has(CONFIG)).isTrue();
    assertThat(open(COMMIT).has("other.json")).isFalse();
    requests.clear();

    assertThat(open(COMMIT).has("other.json")).isFalse();
    assertThat(requests).isEmpty();
  }

  @Test
  void theCacheIsWherePythonPutsIt() {
    assertThat(HubSettings.from(Map.of()).cache())
        .isEqualTo(Path.of(System.getProperty("user.home"), ".cache/huggingface/hub"));
    assertThat(HubSettings.from(Map.of("XDG_CACHE_HOME", "x")).cache())
        .isEqualTo(Path.of("x/huggingface/hub"));
    assertThat(HubSettings.from(Map.of("XDG_CACHE_HOME", "x", "HF_HOME", "h")).cache())
        .isEqualTo(Path.of("h/hub"));
  }

  private Checkpoint open(String revision) {
    return Checkpoint.open("acme/net", revision, environment);
  }

  private List<String> files() throws IOException {
    try (Stream<Path> all = Files.walk(cache)) {
      return all.filter(Files::isRegularFile).map(file -> file.getFileName().toString()).toList();
    }
  }

  private void answerAsHub(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getPath();
    exchange.getResponseHeaders().set("X-Repo-Commit", COMMIT);
    if (path.startsWith("/acme/gated/")) {
      exchange.sendResponseHeaders(401, -1);
    } else if (path.equals("/small")) {
      send(exchange, "1".repeat(40), "{}", 2);
    } else if (path.endsWith(CONFIG)) {
      redirect(exchange, "/small");
    } else if (path.equals("/acme/net/resolve/" + COMMIT + "/" + WEIGHTS)) {
      exchange.getResponseHeaders().set("X-Linked-Etag", '"' + SHA256 + '"');
      redirect(exchange, address(storage) + "/large");
    } else {
      exchange.sendResponseHeaders(404, -1);
    }
  }

  private static void redirect(HttpExchange exchange, String location) throws IOException {
    exchange.getResponseHeaders().set("Location", location);
    exchange.sendResponseHeaders(302, -1);
  }

  private static void send(HttpExchange exchange, String etag, String body, int promised)
      throws IOException {
    if (exchange.getRequestMethod().equals("HEAD")) { // Like some mirrors, only then.
      exchange.getResponseHeaders().set("ETag", '"' + etag + '"');
      exchange.sendResponseHeaders(200, -1);
      return;
    }
    exchange.sendResponseHeaders(200, promised);
    exchange.getResponseBody().write(body.getBytes(UTF_8));
    exchange.getResponseBody().close();
  }

  private HttpServer serve(String name, HttpHandler handler) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          requests.add(name + " " + exchange.getRequestHeaders().getFirst("Authorization"));
          handler.handle(exchange);
          exchange.close();
        });
    server.start();
    return server;
  }

  private static String address(HttpServer server) {
    return "http://localhost:" + server.getAddress().getPort();
  }
}
