package io.infergate.gateway.call;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import io.infergate.api.Caller;
import io.infergate.api.Image;
import io.infergate.api.Udf;
import io.infergate.gateway.binding.CatalogueBuilder;
import io.infergate.gateway.function.Catalogue;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class FairnessTest {
  public static final class Functions {
    final AtomicInteger calls = new AtomicInteger();

    @Udf
    public int callsBefore(String unused) {
      LockSupport.parkNanos(30_000_000);
      return calls.getAndIncrement();
    }

    @Udf
    public int size(Image image) {
      return image.bytes().length;
    }
  }

  private final Catalogue catalogue = new CatalogueBuilder().add(new Functions()).build();
  private final Caller large = new Caller();
  private final CountDownLatch hostAnswers = new CountDownLatch(1);
  private final CallPath callPath =
      new CallPath(
          (location, caller) -> {
            if (location.equals("hung")) {
              Uninterruptibles.awaitUninterruptibly(hostAnswers);
            }
            return Image.of(new byte[3]);
          });

  @AfterEach
  void end() {
    large.leave();
    hostAnswers.countDown();
  }

  @Test
  void oneRowDoesNotWaitForAnotherCallersBatch() {
    var unused = submit("calls_before", large, "", 100_000);

    assertThat((Integer) submit("calls_before", new Caller(), "", 1).join().outcome(0))
        .isLessThan(1000);
  }

  @Test
  void oneCallersHungHostLeavesRoomForOthers() {
    var hung = submit("size_url", large, "hung", 5000);

    assertThat(submit("size_url", new Caller(), "quick", 1))
        .succeedsWithin(ofSeconds(30))
        .matches(answers -> answers.outcome(0).equals(3));
    hostAnswers.countDown();
    assertThat(hung.join().outcome(4999)).isEqualTo(3);
  }

  private CompletableFuture<Answers> submit(String name, Caller caller, String value, int rows) {
    return callPath
        .open(catalogue.resolve(name), caller)
        .submit(List.<Object[]>of(Collections.nCopies(rows, value).toArray()), rows);
  }
}
