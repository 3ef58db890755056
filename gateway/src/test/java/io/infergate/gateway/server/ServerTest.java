package io.infergate.gateway.server;

import static io.infergate.gateway.testing.Batches.row;
import static io.infergate.gateway.testing.TestServer.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.builtin.ArithmeticFunctions;
import io.infergate.gateway.binding.CatalogueBuilder;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.testing.TestServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.arrow.flight.FlightCallHeaders;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.HeaderCallOption;
import org.junit.jupiter.api.Test;

class ServerTest {
  private static final List<List<Object>> ROWS = List.of(row(1, 2));

  private final Catalogue catalogue = new CatalogueBuilder().add(ArithmeticFunctions.class).build();
  private final CompletableFuture<Void> loading = new CompletableFuture<>();

  @Test
  void isReadyOnceTheModelsAre() throws Exception {
    try (Server server = TestServer.start(catalogue, Map.of(), loading)) {
      assertThat(get(server, "/health/live")).isEqualTo("200 live");
      assertThat(get(server, "/health/ready")).isEqualTo("503 the models are loading");
      loading.complete(null);
      assertThat(get(server, "/health/ready")).isEqualTo("200 ready");
      assertThat(get(server, "/other")).startsWith("404");
    }
  }

  @Test
  void aStuckWorkerFailsBothChecksUntilItReturns() throws Exception {
    loading.complete(null);
    AtomicReference<Duration> age = new AtomicReference<>(Duration.ofSeconds(299));
    try (Server server =
        TestServer.start(
            catalogue, Map.of(), new Engine(() -> loading, age::get, Optional::empty))) {
      assertThat(get(server, "/health/live")).isEqualTo("200 live");
      age.set(Duration.ofMinutes(5));
      assertThat(get(server, "/health/live")).startsWith("503").contains("limits.stuck_seconds");
      assertThat(get(server, "/health/ready")).startsWith("503").contains("limits.stuck_seconds");
      age.set(Duration.ZERO);
      assertThat(get(server, "/health/live")).isEqualTo("200 live");
    }
  }

  @Test
  void aLostGpuAsksForARestart() throws Exception {
    Engine engine = new Engine(() -> loading, () -> Duration.ZERO, () -> Optional.of("cuda:1"));
    try (Server server = TestServer.start(catalogue, Map.of(), engine)) {
      assertThat(get(server, "/health/live")).isEqualTo("503 cuda:1 has failed");
    }
  }

  @Test
  void aModelThatCannotLoadIsNamedAndOtherFunctionsGoOn() throws Exception {
    loading.completeExceptionally(new UdfException(Fault.MODEL_UNAVAILABLE, "weights are damaged"));
    try (TestServer test =
        new TestServer(catalogue, TestServer.start(catalogue, Map.of(), loading))) {
      assertThat(get(test.server, "/health/ready")).isEqualTo("503 weights are damaged");
      assertThat(test.call("plus_int", ROWS)).containsExactly(3);
    }
  }

  @Test
  void aTokenGuardsCallsButNotHealth() throws Exception {
    try (TestServer test = new TestServer(catalogue, Map.of("auth.token", "s3cret"))) {
      assertThat(test.call("plus_int", ROWS, bearer("s3cret"))).containsExactly(3);
      assertThatThrownBy(() -> test.call("plus_int", ROWS, bearer("s3cre")))
          .hasMessageContaining("auth.token");
      assertThatThrownBy(() -> test.client.getInfo(FlightDescriptor.path("plus_int")))
          .hasMessageContaining("auth.token");
      assertThat(get(test.server, "/health/ready")).isEqualTo("200 ready");
    }
  }

  @Test
  void refusesToOpenToOtherMachinesByAccident() {
    assertThatThrownBy(() -> TestServer.start(catalogue, Map.of("host", "0.0.0.0"), loading))
        .hasMessageContaining("set auth.token, or auth.anonymous: true");
  }

  @Test
  void aPortInUseIsNamed() {
    try (Server first = TestServer.start(catalogue, Map.of(), loading)) {
      assertThatThrownBy(
              () -> TestServer.start(catalogue, Map.of("port", "" + first.port()), loading))
          .hasMessageStartingWith("cannot listen on 127.0.0.1:" + first.port());
    }
  }

  private static HeaderCallOption bearer(String token) {
    FlightCallHeaders headers = new FlightCallHeaders();
    headers.insert("authorization", "Bearer " + token);
    return new HeaderCallOption(headers);
  }
}
