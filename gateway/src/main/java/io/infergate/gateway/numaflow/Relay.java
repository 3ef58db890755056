package io.infergate.gateway.numaflow;

import java.util.concurrent.CompletableFuture;

final class Relay {
  private Relay() {}

  /** Gives {@code target} the value or the failure of {@code source}. */
  static <T> void relay(CompletableFuture<T> source, CompletableFuture<T> target) {
    var unused =
        source.whenComplete(
            (value, failure) -> {
              if (failure == null) {
                target.complete(value);
              } else {
                target.completeExceptionally(failure);
              }
            });
  }
}
