package io.infergate.gateway.sql;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class StreamingTest extends SessionTestBase {
  @Test
  void aStreamStaysABoundedWayAheadOfItsReader() {
    AtomicLong mostAhead = new AtomicLong();
    AtomicLong read = new AtomicLong();
    session.run(
        "SELECT up_to(5000000), repeat('x', 40) FROM texts WHERE id = 1",
        rows -> {
          while (rows.next()) {
            assertThat(Long.parseLong(rows.text(0))).isEqualTo(read.getAndIncrement());
            mostAhead.accumulateAndGet(functions.streamed.get() - read.get(), Math::max);
          }
        });
    assertThat(read).hasValue(5_000_000);
    assertThat(mostAhead).hasValueLessThan(500_000);
  }

  @Test
  void aLimitStopsAndClosesAnEndlessStream() throws InterruptedException {
    assertThat(rows("FROM up_to(9e18::BIGINT) LIMIT 3")).containsExactly("0", "1", "2");
    assertThat(functions.streamed).hasValueLessThan(100_000);
    assertThat(functions.streamClosed.await(50, SECONDS)).isTrue();
  }

  @Test
  void streamsOfAllLengthsKeepTheirOwnRows() {
    String lengths = "(SELECT if(range % 1000 = 7, 100000, range % 9) AS n FROM range(2200))";
    String sums = "SELECT count(*), count(v), sum(v * n) FROM " + lengths + " LEFT JOIN ";
    assertThat(rows(sums + "up_to(n) s(v) ON true"))
        .isEqualTo(rows(sums + "unnest(range(n)) s(v) ON true"));
  }

  @Test
  void cancellingStopsTheStatementButNotTheSession() throws InterruptedException {
    CompletableFuture<Void> running =
        CompletableFuture.runAsync(
            () -> failureOf("SELECT hang(id) FROM photos").hasMessage("the query was cancelled"));
    assertThat(functions.hanging.await(50, SECONDS)).isTrue();
    session.cancel();
    running.join();
    assertThat(rows("SELECT twice(4)")).containsExactly("8");
  }
}
