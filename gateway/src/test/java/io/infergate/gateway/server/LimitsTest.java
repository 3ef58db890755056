package io.infergate.gateway.server;

import static io.infergate.gateway.testing.Batches.each;
import static io.infergate.gateway.testing.TestServer.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.infergate.gateway.binding.CatalogueBuilder;
import io.infergate.gateway.testing.MessageFunctions;
import io.infergate.gateway.testing.TestServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.apache.arrow.flight.FlightRuntimeException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What Flight and HTTP share: one budget, the connections, and the way down. */
class LimitsTest {
  private static final String ONE_ROW = "{\"rows\": [[\"a\"]]}";

  private final MessageFunctions functions = new MessageFunctions();
  private TestServer test;

  @AfterEach
  void stop() {
    functions.gate.complete(null);
    test.close();
  }

  @Test
  void callsOfBothProtocolsCountTogether() {
    start(Map.of("limits.calls", "2"));
    var overFlight = atWork(1, () -> test.call("gated", each("a")));
    var overHttp = atWork(2, () -> post("gated", ONE_ROW));

    assertThat(post("words", ONE_ROW)).startsWith("503").contains("limits.calls, which is 2");
    assertThatThrownBy(() -> test.call("scaled", each(1)))
        .hasMessageContaining("limits.calls, which is 2");
    assertThat(get("/health/ready")).startsWith("200");
    functions.gate.complete(null);
    assertThat(overFlight.join()).containsExactly("a");
    assertThat(overHttp.join()).startsWith("200");
    assertThat(test.gauge("infergate.calls")).isZero();
  }

  @Test
  void flightWaitsForTheBytesThatHttpHolds() {
    start(Map.of("limits.message_mib", "4", "limits.in_flight_mib", "4"));
    String text = "x".repeat(3 << 20);
    var overHttp = atWork(1, () -> post("gated", ONE_ROW + " ".repeat(text.length())));
    var overFlight = inBackground(() -> test.call("gated", each(text)));
    await("the exchange is open", () -> test.gauge("infergate.calls") == 2);

    assertThat(test.call("scaled", each(1))).as("a small call passes").containsExactly(10);
    assertThat(functions.held).hasSize(1);
    functions.gate.complete(null);
    assertThat(overHttp.join()).startsWith("200");
    assertThat(overFlight.join()).containsExactly(text);
  }

  @Test
  void httpIsRefusedTheBytesThatFlightHolds() {
    start(Map.of("limits.message_mib", "4", "limits.in_flight_mib", "4"));
    var overFlight = atWork(1, () -> test.call("gated", each("x".repeat(3 << 20))));
    String large = ONE_ROW + " ".repeat(2 << 20);

    assertThat(post("words", large)).startsWith("503").contains("limits.in_flight_mib");
    assertThat(post("words", ONE_ROW)).startsWith("200");
    functions.gate.complete(null);
    assertThat(overFlight.join()).hasSize(1);
    await("its room is free", () -> test.gauge("infergate.in.flight.bytes") == 0);
    assertThat(post("words", large)).startsWith("200");
  }

  @Test
  void httpIsRefusedTheRowsThatFlightHolds() {
    start(Map.of("limits.rows", "100000"));
    var overFlight =
        atWork(1000, () -> test.call("gated", Collections.nCopies(1000, List.of("a"))));
    String many = "{\"rows\": [" + "[1],".repeat(99_999) + "[1]]}";

    assertThat(post("scaled", many)).startsWith("503").contains("limits.rows");
    functions.gate.complete(null);
    assertThat(overFlight.join()).hasSize(1000);
    await("its rows are free", () -> test.gauge("infergate.in.flight.rows") == 0);
    assertThat(post("scaled", many)).startsWith("200");
  }

  @Test
  void aConnectionOverTheLimitIsRefusedByNameButGetsItsHealthCheck() throws IOException {
    start(Map.of("limits.connections", "1"));
    try (Socket first = new Socket(InetAddress.getLoopbackAddress(), test.server.port())) {
      first
          .getOutputStream()
          .write("GET /health/live HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(UTF_8));
      await("it is counted", () -> test.gauge("infergate.connections") == 1);

      assertThat(post("words", ONE_ROW))
          .startsWith("503")
          .contains("limits.connections, which is 1");
      assertThat(get("/health/live")).startsWith("200");
      assertThatThrownBy(() -> test.call("scaled", each(1)))
          .hasMessageContaining("limits.connections, which is 1");
    }
    await("its place is free", () -> test.gauge("infergate.connections") == 0);
    assertThat(post("words", ONE_ROW)).startsWith("200");
  }

  @Test
  void shutdownTurnsReadinessOffRefusesNewCallsAndFinishesTheOthers() {
    start(Map.of("shutdown.grace_seconds", "600"));
    var overFlight = atWork(1, () -> test.call("gated", each("a")));
    var overHttp = atWork(2, () -> post("gated", ONE_ROW));
    var closing = CompletableFuture.runAsync(test.server::close, work -> new Thread(work).start());

    await("new calls are refused", this::isRefusedForShutdown);
    assertThat(get("/health/ready")).startsWith("503").contains("shutting down");
    assertThat(get("/health/live")).startsWith("200");
    assertThat(closing).isNotDone();
    functions.gate.complete(null);
    assertThat(overFlight.join()).containsExactly("a");
    assertThat(overHttp.join()).startsWith("200");
    closing.join();
  }

  @Test
  void aCallThatOutlastsTheGraceIsCutOff() {
    start(Map.of("shutdown.grace_seconds", "1"));
    var overFlight = atWork(1, () -> test.call("gated", each("a")));
    test.server.close();

    assertThatThrownBy(overFlight::join).hasCauseInstanceOf(FlightRuntimeException.class);
    await("its caller leaves", () -> functions.held.get(0).hasLeft());
  }

  private void start(Map<String, String> settings) {
    test = new TestServer(new CatalogueBuilder().add(functions).build(), settings);
  }

  private <T> CompletableFuture<T> atWork(int rowsHeld, Supplier<T> call) {
    CompletableFuture<T> answer = inBackground(call);
    await("the call is at work", () -> functions.held.size() == rowsHeld);
    return answer;
  }

  private static <T> CompletableFuture<T> inBackground(Supplier<T> call) {
    return CompletableFuture.supplyAsync(call, work -> new Thread(work).start());
  }

  private boolean isRefusedForShutdown() {
    try {
      return post("words", ONE_ROW).contains("shutting down");
    } catch (CompletionException dismissed) { // The connection was open when shutdown began.
      return false;
    }
  }

  private String get(String path) {
    return TestServer.get(test.server, path);
  }

  private String post(String function, String body) {
    return TestServer.post(test.server, "/v1/functions/" + function, body);
  }
}
