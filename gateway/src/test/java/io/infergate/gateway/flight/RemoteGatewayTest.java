package io.infergate.gateway.flight;

import static io.infergate.gateway.testing.Batches.each;
import static io.infergate.gateway.testing.Batches.row;
import static io.infergate.gateway.testing.TestServer.RISINGWAVE;
import static io.infergate.gateway.testing.TestServer.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.infergate.gateway.binding.CatalogueBuilder;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.function.SqlFunction;
import io.infergate.gateway.testing.TestServer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The remote catalogue is served in turn, so that the same client can compare the two. */
class RemoteGatewayTest {
  private final SampleFunctions functions = new SampleFunctions();
  private final TestServer far =
      new TestServer(new CatalogueBuilder().add(functions).build(), Map.of("auth.token", "s3cret"));
  private final String address = "http://127.0.0.1:" + far.server.port();
  private final RemoteGateway remote = new RemoteGateway(address, Optional.of("s3cret"));
  private final TestServer near = new TestServer(remote.catalogue(), Map.of());

  @AfterEach
  void stop() {
    near.close();
    remote.close();
    far.close();
  }

  @Test
  void offersTheSameSignatures() {
    assertThat(signatures(near.catalogue)).isEqualTo(signatures(far.catalogue));
    assertThat(near.call("add", each(1, null))).containsExactly(2, null);
    assertThat(near.call("add/2", List.of(row(1, 5)))).containsExactly(6);
    assertThat(near.call("on_event_loop", List.of(row(), row()))).containsExactly(false, false);
  }

  @Test
  void aRowFailsAsItWouldLocally() {
    var rows = each(new byte[1], null, new byte[13]);
    assertThatThrownBy(() -> near.call("size", rows))
        .hasMessage("size failed on row 3: unlucky: 100% 猫");
    assertThat(near.call("try_size", rows)).containsExactly(1, null, null);
    assertThatThrownBy(() -> near.call("up_to", each(1L, -5L)))
        .hasMessageStartingWith("up_to failed on row 2: java.lang.NumberFormatException");
    assertThat(near.call("try_up_to", each(2L, -5L))).containsExactly(List.of(0L, 1L), List.of());
  }

  @Test
  void preparationsStayApart() {
    assertThat(near.call("fits", List.of(row(new byte[5], 4), row(new byte[5], 5))))
        .containsExactly(false, true);
    assertThat(functions.calls).hasValue(1);
  }

  @Test
  void aStreamStaysLazyAndStopsWithItsReader() {
    assertThat(near.exchange(RISINGWAVE, "up_to", List.of(each(20_000L))).columns().get(1))
        .hasSize(20_000)
        .endsWith(19_999L);
    try (RawCall call = new RawCall(near)) {
      call.send(RawCall.messages(near, "risingwave/up_to", each(Long.MAX_VALUE)));
      await("rows flow", () -> functions.produced.get() > 50_000);
      call.abort(false);
      await("the far stream is closed", () -> functions.streamsClosed.get() == 2);
    }
  }

  @Test
  void aServerThatRefusesOrIsGoneIsNamedAndNotSkipped() {
    try (RemoteGateway stranger = new RemoteGateway(address, Optional.of("wrong"))) {
      assertThatThrownBy(stranger::catalogue)
          .hasMessageContainingAll("cannot list the functions of " + address, "auth.token");
    }
    far.server.close();
    assertThatThrownBy(() -> near.call("try_add", each(1)))
        .hasMessageStartingWith("try_add failed: the server did not answer");
  }

  private static List<String> signatures(Catalogue catalogue) {
    return catalogue.functions().stream().map(SqlFunction::signature).toList();
  }
}
