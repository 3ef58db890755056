package io.infergate.gateway.call;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

final class Futures {
  private Futures() {}

  /** As {@code allOf}, but fails with the first failure instead of waiting for the rest. */
  static CompletableFuture<Void> all(List<? extends CompletableFuture<?>> futures) {
    CompletableFuture<Void> all = new CompletableFuture<>();
    AtomicInteger left = new AtomicInteger(futures.size());
    for (CompletableFuture<?> future : futures) {
      var unused =
          future.whenComplete(
              (value, failure) -> {
                if (failure != null) {
                  all.completeExceptionally(failure);
                } else if (left.decrementAndGet() == 0) {
                  all.complete(null);
                }
              });
    }
    return futures.isEmpty() ? CompletableFuture.completedFuture(null) : all;
  }
}
