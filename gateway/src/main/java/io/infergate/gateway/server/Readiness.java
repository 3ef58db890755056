package io.infergate.gateway.server;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.vertx.core.Vertx;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads the models, trying again while that fails, and says how far it has got. */
final class Readiness {
  private static final Logger LOG = LoggerFactory.getLogger(Readiness.class);
  private static final long FIRST_RETRY_MILLIS = 5_000;
  private static final long LONGEST_RETRY_MILLIS = 600_000;

  private final Vertx vertx;
  private final Supplier<CompletableFuture<Void>> preload;
  private volatile Optional<String> obstacle = Optional.of("the models are loading");

  Readiness(Vertx vertx, Supplier<CompletableFuture<Void>> preload) {
    this.vertx = vertx;
    this.preload = preload;
  }

  void watch(CompletableFuture<Void> loading) {
    watch(loading, FIRST_RETRY_MILLIS);
  }

  /** Why the server is not ready, if it is not. */
  Optional<String> obstacle() {
    return obstacle;
  }

  private void watch(CompletableFuture<Void> loading, long retryMillis) {
    var unused =
        loading.whenComplete(
            (done, failure) -> {
              if (failure == null) {
                obstacle = Optional.empty();
                LOG.info("ready");
                return;
              }
              String cause = UdfException.from(failure, Fault.MODEL_UNAVAILABLE).getMessage();
              if (!obstacle.equals(Optional.of(cause))) {
                LOG.error("not ready: {}", cause);
              }
              obstacle = Optional.of(cause);
              long next = Math.min(2 * retryMillis, LONGEST_RETRY_MILLIS);
              vertx.setTimer(retryMillis, timer -> watch(preload.get(), next));
            });
  }
}
