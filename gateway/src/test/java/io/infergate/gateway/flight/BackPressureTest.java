package io.infergate.gateway.flight;

import static io.infergate.gateway.testing.Batches.each;
import static io.infergate.gateway.testing.TestServer.DATABEND;
import static io.infergate.gateway.testing.TestServer.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import io.infergate.gateway.flight.RawCall.Outcome;
import io.infergate.gateway.testing.TestServer;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BackPressureTest {
  private final SampleFunctions functions = new SampleFunctions();
  @AutoClose private final TestServer server = new TestServer(functions);

  @Test
  void aSlowFunctionStopsTheReadingAndLosesNoRow() {
    var batches = Collections.nCopies(100, each((Object) new byte[1 << 20]));
    var answer =
        CompletableFuture.supplyAsync(
            () -> server.exchange(DATABEND, "gated", batches), work -> new Thread(work).start());

    await("several rows are at work", () -> functions.calls.get() >= 2);
    assertThat(settled(functions.calls::get)).isLessThanOrEqualTo(17);
    assertThat(server.server.arrowBytes()).isLessThan(20 << 20);
    assertThat(server.call("add", each(1))).containsExactly(2);
    functions.gate.complete(null);
    assertThat(answer.join().columns().get(0)).hasSize(100).containsOnly(1 << 20);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSlowClientStopsAStreamAndLeavingClosesIt(boolean dropConnection) {
    try (RawCall call = new RawCall(server)) {
      call.pause();
      call.send(RawCall.messages(server, "risingwave/up_to", each(Long.MAX_VALUE)));
      assertThat(settled(functions.produced::get)).isLessThan(1_000_000);
      call.abort(dropConnection);
      await("the stream is closed", () -> functions.streamsClosed.get() == 1);
    }
  }

  @Test
  void headersGoOutBeforeAnyResult() {
    try (RawCall call = new RawCall(server)) {
      call.send(RawCall.messages(server, "risingwave/gated", each((Object) new byte[1])));
      assertThat(call.headers()).succeedsWithin(Duration.ofSeconds(30));
      assertThat(call.outcome()).isNotDone();
      functions.gate.complete(null);
      assertThat(call.outcome().join()).isEqualTo(new Outcome(0, ""));
    }
  }

  /** The value once it has started to move and then stood still for a while. */
  private static long settled(LongSupplier value) {
    await("work starts", () -> value.getAsLong() > 0);
    long before;
    do {
      before = value.getAsLong();
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(700));
    } while (value.getAsLong() != before && before < 50_000_000);
    return value.getAsLong();
  }
}
