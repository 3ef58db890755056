package io.infergate.gateway.server;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.vertx.core.Vertx;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether the server is live and ready. It loads the models, trying again while that fails. */
final class Health {
  private static final Logger LOG = LoggerFactory.getLogger(Health.class);
  private static final long FIRST_RETRY_MILLIS = 5_000;
  private static final long LONGEST_RETRY_MILLIS = 600_000;

  private final Vertx vertx;
  private final Engine engine;
  private final int stuckSeconds;
  private volatile Optional<String> obstacle = Optional.of("the models are loading");
  private volatile boolean stopping;

  Health(Vertx vertx, Engine engine, int stuckSeconds) {
    this.vertx = vertx;
    this.engine = engine;
    this.stuckSeconds = stuckSeconds;
  }

  void watch(CompletableFuture<Void> loading) {
    watch(loading, FIRST_RETRY_MILLIS);
  }

  /** Why only a restart will help, if that is so. Native code cannot be interrupted. */
  Optional<String> whyNotLive() {
    return engine.oldestTask().get().toSeconds() < stuckSeconds
        ? engine.lostDevice().get().map(device -> device + " has failed")
        : Optional.of(
            "a model's worker has been stuck for over limits.stuck_seconds, which is "
                + stuckSeconds);
  }

  Optional<String> whyNotReady() {
    return stopping ? Optional.of("shutting down") : whyNotLive().or(() -> obstacle);
  }

  void announceShutdown() {
    stopping = true;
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
              vertx.setTimer(retryMillis, timer -> watch(engine.preload().get(), next));
            });
  }
}
