package io.infergate.gateway.server;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * What the health checks know of the models.
 *
 * @param preload loads the models that must be warm before the server is ready
 * @param oldestTask how long the slowest worker has been at its present task
 * @param lostDevice a GPU that has failed for good
 */
public record Engine(
    Supplier<CompletableFuture<Void>> preload,
    Supplier<Duration> oldestTask,
    Supplier<Optional<String>> lostDevice) {}
