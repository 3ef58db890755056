package io.infergate.gateway.http;

import static io.infergate.gateway.testing.TestServer.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.infergate.gateway.binding.CatalogueBuilder;
import io.infergate.gateway.server.Server;
import io.infergate.gateway.testing.MessageFunctions;
import io.infergate.gateway.testing.TestServer;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Texts here use ' for JSON's quotes. */
@Timeout(60)
class HttpApiTest {
  private final MessageFunctions functions = new MessageFunctions();
  // It starts on HTTP/1.1 and upgrades, so a test of several calls covers both versions.
  private final HttpClient client = HttpClient.newHttpClient();
  private Server server = start(Map.of());

  @AfterEach
  void stop() {
    functions.gate.complete(null);
    server.close();
  }

  @Test
  void answersEachRow() {
    assertThat(post("scaled", "{'rows': [[1], [null], [3]]}"))
        .isEqualTo("200 {'results':[10,null,30]}");
    assertThat(post("scaled", "{'rows': [[1, 2, 3]]}")).isEqualTo("200 {'results':[5]}");
    for (String name : List.of("scaled", "words", "lazy_words", "together")) {
      assertThat(post(name, "{'rows': []}")).isEqualTo("200 {'results':[]}");
    }
    for (String name : List.of("words", "lazy_words")) {
      assertThat(post(name, "{'rows': [[''], ['a b'], [null], ['c'], ['']]}"))
          .isEqualTo(
              "200 {'results':[[],[{'position':0,'word':'a'},{'position':1,'word':'b'}],[],"
                  + "[{'position':0,'word':'c'}],[]]}");
    }
  }

  @Test
  void aLargeAnswerArrivesWhole() {
    String text = "y".repeat(5 << 20);
    assertThat(post("together", "{'rows': [['" + text + "']]}"))
        .isEqualTo("200 {'results':['" + text + "']}");
  }

  @Test
  void takesOneImageAsTheBody() {
    assertThat(post("describe?label=a+%E7%8C%AB;b&weight=0.5", "GIF"))
        .isEqualTo("200 {'results':['a 猫;b:3:0.5']}");
    assertThat(post("describe", "{'rows': [['AAA=', 'x']]}")).isEqualTo("200 {'results':['x:2']}");
    assertThat(post("describe?label=x", "{}", "content-type", "application/octet-stream"))
        .isEqualTo("200 {'results':['x:2']}");
    assertThat(post("describe", "GIF")).startsWith("400").contains("label is missing");
    assertThat(post("describe?lable=x", "GIF")).startsWith("400").contains("no argument 'lable'");
    assertThat(post("describe?label=x&weight=y", "GIF")).contains("weight: expected a number");
    assertThat(post("describe?label=x&label=y", "GIF")).contains("each argument once");
    assertThat(post("describe?label=%FF", "GIF")).contains("not UTF-8");
    assertThat(post("scaled?times=2", "{'rows': [[1]]}")).contains("none in the query");
  }

  @Test
  void anErrorNamesTheRowAndTheCause() {
    assertThat(post("lazy_words", "{'rows': [['a'], ['b bad']]}"))
        .isEqualTo(
            "422 {'error':'lazy_words failed on row 2: a bad word','fault':'bad_input','row':2}");
    assertThat(post("scaled", "{'rows': [[1], [2], ['x']]}"))
        .startsWith("422")
        .contains("argument value: expected a whole number", "'row':3");
    assertThat(post("scaled", "{'rows': [[1], [1, 2]]}")).startsWith("400").contains("'row':2");
    assertThat(post("scaled", "{'rows': [[]]}")).contains("too few arguments for scaled(");
    assertThat(post("scaled", "{'rows': [[1, 2, 3, 4]]}")).contains("too many");
    assertThat(post("scaled", "[[1]]")).startsWith("400").contains("the body must be");
    assertThat(post("scaled", "{'rows': [[1]")).startsWith("400").contains("not valid JSON");
    assertThat(post("words", "{'rows': [['bug']]}")).startsWith("500").contains("a bug", "'row':1");
    assertThat(post("nothing", "{}")).startsWith("404").contains("no function named");
    assertThat(show(send(request("/v1/functions/scaled")).join())).startsWith("405");
  }

  @Test
  void aTwinSkipsOnlyTheBadRow() {
    assertThat(post("try_scaled", "{'rows': [[{'a': [1]}, 1], [2, 3]]}"))
        .isEqualTo("200 {'results':[null,6]}");
    assertThat(post("try_lazy_words", "{'rows': [['a bad'], ['b']]}"))
        .isEqualTo("200 {'results':[[],[{'position':0,'word':'b'}]]}");
  }

  @Test
  void overloadAsksForARetry() {
    functions.overloadsLeft.set(1);
    HttpResponse<String> response = start("try_words", "{'rows': [['busy']]}").join();
    assertThat(show(response)).startsWith("503").contains("'fault':'overload'");
    assertThat(response.headers().firstValue("retry-after")).contains("1");
  }

  @Test
  void callsInProgressShareABudget() {
    restart(Map.of("limits.message_mib", "1", "limits.in_flight_mib", "2"));
    String body = "{'rows': [['a']]}" + " ".repeat(900_000);
    var first = List.of(start("gated", body), start("gated", body));
    await("both are at work", () -> functions.held.size() == 2);
    assertThat(post("gated", body)).startsWith("503").contains("limits.in_flight_mib");
    functions.gate.complete(null);
    assertThat(first).allSatisfy(call -> assertThat(call.join().statusCode()).isEqualTo(200));
    assertThat(post("gated", body)).startsWith("200");
  }

  @Test
  void limitsAreEnforced() throws IOException {
    restart(Map.of("limits.message_mib", "1"));
    assertThat(statusBeforeBody("Host: localhost", "Content-Length: 2000000")).isEqualTo(413);
    var unsized = BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(new byte[3 << 20]));
    assertThat(show(send(request("/v1/functions/scaled").POST(unsized)).join()))
        .startsWith("413")
        .contains("limits.message_mib, which is 1");
    assertThat(post("scaled", "{'rows': [" + "[1],".repeat(100_000) + "[1]]}"))
        .startsWith("413")
        .contains("100000 rows");
    assertThat(post("endless", "{'rows': [[100]]}")).startsWith("413").contains("the results are");
    await("the stream is closed", () -> functions.streamsClosed.get() == 1);
  }

  @Test
  void aTokenIsCheckedBeforeTheBody() throws IOException {
    restart(Map.of("auth.token", "s3cret"));
    assertThat(statusBeforeBody("Host: localhost", "Content-Length: 9", "Expect: 100-continue"))
        .isEqualTo(401);
    assertThat(show(send(request("/v1/openapi.json")).join())).startsWith("401");
    assertThat(post("scaled", "{'rows': [[1]]}", "authorization", "Bearer s3cre"))
        .startsWith("401");
    assertThat(post("scaled", "{'rows': [[1]]}", "authorization", "Bearer s3cret"))
        .startsWith("200");
  }

  @Test
  void withoutATokenWebPagesAreKeptOut() throws IOException {
    String waiting = "Content-Length: 9\r\nExpect: 100-continue";
    for (String host : List.of("localhost:1", "127.0.0.1", "[::1]:8815")) {
      assertThat(statusBeforeBody("Host: " + host, waiting)).as(host).isEqualTo(100);
    }
    for (String host : List.of("page.example", "localhost.page.example", "127.0.0.1.example")) {
      assertThat(statusBeforeBody("Host: " + host, waiting)).as(host).isEqualTo(403);
    }
    assertThat(statusBeforeBody("Host: localhost", "Origin: null", waiting)).isEqualTo(403);

    restart(Map.of("auth.anonymous", "true"));
    assertThat(statusBeforeBody("Host: gateway.example", waiting)).isEqualTo(100);
    assertThat(statusBeforeBody("Host: page.example", "Origin: http://page.example", waiting))
        .isEqualTo(403);
  }

  @Test
  void aClientThatLeavesIsNotWorkedFor() throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
      String call = "POST /v1/functions/gated HTTP/1.1\r\nHost: localhost\r\nContent-Length: 16";
      socket.getOutputStream().write((call + "\r\n\r\n{\"rows\":[[\"a\"]]}").getBytes(UTF_8));
      await("the call starts", () -> functions.held.size() == 1);
      assertThat(functions.held.get(0).hasLeft()).isFalse();
    }
    await("its caller leaves", () -> functions.held.get(0).hasLeft());
  }

  @Test
  void describesTheCatalogue() throws IOException {
    JsonNode listing = get("/v1/functions").get("functions");
    assertThat(listing.findValuesAsText("signature"))
        .contains("scaled(value INT [, times INT = 10] [, plus INT = 0]) -> INT");
    JsonNode paths = get("/v1/openapi.json").get("paths");
    assertThat(paths).hasSize(1 + 2 * listing.size());
    JsonNode scaled = paths.get("/v1/functions/scaled").get("post");
    assertThat(scaled.get("description").asText()).isEqualTo("A \"quoted\" <text>");
    assertThat(scaled.findValue("prefixItems").findValuesAsText("title"))
        .containsExactly("value", "times", "plus");
  }

  private Server start(Map<String, String> settings) {
    return TestServer.start(
        new CatalogueBuilder().add(functions).build(),
        settings,
        CompletableFuture.completedFuture(null));
  }

  private void restart(Map<String, String> settings) {
    server.close();
    server = start(settings);
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + server.port() + path));
  }

  private CompletableFuture<HttpResponse<String>> send(HttpRequest.Builder request) {
    return client.sendAsync(request.build(), BodyHandlers.ofString());
  }

  private JsonNode get(String path) throws IOException {
    return new ObjectMapper().readTree(send(request(path)).join().body());
  }

  private CompletableFuture<HttpResponse<String>> start(
      String function, String body, String... header) {
    var request = request("/v1/functions/" + function);
    request.POST(BodyPublishers.ofString(body.replace('\'', '"')));
    return send(header.length == 0 ? request : request.headers(header));
  }

  private String post(String function, String body, String... header) {
    return show(start(function, body, header).join());
  }

  private static String show(HttpResponse<String> response) {
    assertThat(response.headers().firstValue("content-type")).contains("application/json");
    return response.statusCode() + " " + response.body().replace('"', '\'');
  }

  private int statusBeforeBody(String... headers) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
      String head = "POST /v1/functions/scaled HTTP/1.1\r\n" + String.join("\r\n", headers);
      socket.getOutputStream().write((head + "\r\n\r\n").getBytes(UTF_8));
      var reply = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
      return Integer.parseInt(reply.readLine().substring(9, 12));
    }
  }
}
