package io.infergate.gateway.flight;

import static io.infergate.gateway.testing.Batches.each;
import static io.infergate.gateway.testing.TestServer.DATABEND;
import static io.infergate.gateway.testing.TestServer.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.infergate.gateway.binding.CatalogueBuilder;
import io.infergate.gateway.limit.RowsAtWork;
import io.infergate.gateway.testing.TestServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OverloadTest {
  private static final int MIB = 1 << 20;
  private static final int UNAVAILABLE = 14;

  private final SampleFunctions functions = new SampleFunctions();

  @Test
  void manyExchangesShareASmallBudgetAndEveryAnswerIsRight() {
    try (TestServer server = server("limits.message_mib", "4", "limits.in_flight_mib", "8")) {
      CompletableFuture<Void> all =
          CompletableFuture.allOf(
              IntStream.range(0, 256)
                  .mapToObj(
                      seed ->
                          CompletableFuture.runAsync(
                              () -> client(server, new Random(seed)),
                              work -> new Thread(work).start()))
                  .toArray(CompletableFuture[]::new));
      long peak = 0;
      while (!all.isDone()) {
        peak = Math.max(peak, server.server.arrowBytes());
        LockSupport.parkNanos(200_000);
      }
      all.join();

      assertThat(peak).isBetween(4L * MIB, 10L * MIB);
    }
  }

  @Test
  void aSmallCallPassesTheQueue() {
    try (TestServer server = server("limits.message_mib", "4", "limits.in_flight_mib", "4")) {
      var large = List.of(each((Object) new byte[3 * MIB]), each((Object) new byte[3 * MIB]));
      var answer =
          CompletableFuture.supplyAsync(
              () -> server.exchange(DATABEND, "gated", large), work -> new Thread(work).start());
      await("the first message is at work", () -> functions.calls.get() == 1);

      assertThat(server.call("add", each(1))).containsExactly(2);
      assertThat(functions.calls).hasValue(1);
      functions.gate.complete(null);
      assertThat(answer.join().columns().get(0)).containsExactly(3 * MIB, 3 * MIB);
    }
  }

  @Test
  void shortRowsAreBoundedByTheirNumberAndNoExchangeStarves() {
    try (TestServer server = server("limits.rows", "100000", "limits.calls", "9")) {
      var rows = Collections.nCopies(60_000, List.<Object>of(new byte[1]));
      List<CompletableFuture<List<Object>>> answers = new ArrayList<>();
      for (int atWork : new int[] {60_000, 100_000, 100_000 + RowsAtWork.ASSURED}) {
        answers.add(
            CompletableFuture.supplyAsync(
                () -> server.call("gated", rows), work -> new Thread(work).start()));
        await(atWork + " rows are at work", () -> functions.calls.get() == atWork);
        assertThat(server.gauge("infergate.in.flight.rows")).isEqualTo(atWork);
      }
      functions.gate.complete(null);
      assertThat(answers)
          .allSatisfy(answer -> assertThat(answer.join()).hasSize(60_000).containsOnly(1));
    }
  }

  @Test
  void aCallOverTheLimitIsRefusedByName() {
    try (TestServer server = server("limits.calls", "1", "limits.stall_seconds", "600");
        RawCall first = new RawCall(server)) {
      first.send(RawCall.messages(server, "gated", each((Object) new byte[1])));
      first.headers().join();

      assertThatThrownBy(() -> server.call("add", each(1)))
          .hasMessageContaining("limits.calls, which is 1");
      functions.gate.complete(null);
      assertThat(first.outcome().join().status()).isZero();
      assertThat(server.call("add", each(1))).containsExactly(2);
    }
  }

  @Test
  void stalledClientsAreEndedButASlowFunctionIsNot() {
    try (TestServer server = server("limits.stall_seconds", "1", "limits.calls", "9");
        RawCall slow = new RawCall(server);
        RawCall silent = new RawCall(server);
        RawCall deaf = new RawCall(server)) {
      slow.send(RawCall.messages(server, "gated", each((Object) new byte[1])));
      List<byte[]> frames = RawCall.messages(server, "size", each((Object) new byte[MIB]));
      frames.set(2, Arrays.copyOf(frames.get(2), 1000));
      silent.begin(frames);
      deaf.pause();
      deaf.send(RawCall.messages(server, "risingwave/up_to", each(Long.MAX_VALUE)));

      assertThat(silent.outcome())
          .succeedsWithin(Duration.ofSeconds(30))
          .matches(
              ended -> ended.status() == UNAVAILABLE && ended.message().contains("stall_seconds"));
      await("the unread stream is closed", () -> functions.streamsClosed.get() == 1);
      functions.gate.complete(null);
      assertThat(slow.outcome().join().status()).isZero();
    }
  }

  /** Leaves at a random moment, or sends good and bad rows and checks each answer. */
  private static void client(TestServer server, Random random) {
    if (random.nextInt(8) == 0) {
      try (RawCall call = new RawCall(server)) {
        List<byte[]> frames = RawCall.messages(server, "size", each((Object) new byte[2 * MIB]));
        frames.set(2, Arrays.copyOf(frames.get(2), 1 + random.nextInt(frames.get(2).length)));
        call.begin(frames);
        call.headers().join();
        call.abort(random.nextBoolean());
      }
      return;
    }
    List<List<List<Object>>> batches = new ArrayList<>();
    List<Object> expected = new ArrayList<>();
    for (int batch = random.nextInt(3); batch >= 0; batch--) {
      int size = random.nextInt(2 * MIB) + 14;
      batches.add(each(new byte[size], new byte[13], null));
      expected.addAll(Arrays.asList(size, null, null));
    }
    assertThat(server.exchange(DATABEND, "try_size", batches).columns().get(0)).isEqualTo(expected);
  }

  private TestServer server(String key, String value, String otherKey, String otherValue) {
    return new TestServer(
        new CatalogueBuilder().add(functions).build(), Map.of(key, value, otherKey, otherValue));
  }
}
