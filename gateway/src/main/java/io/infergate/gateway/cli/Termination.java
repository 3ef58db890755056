package io.infergate.gateway.cli;

import io.infergate.gateway.location.LocalCopy;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Makes SIGTERM an orderly end. Open it before the server, and close it once all else is closed.
 */
final class Termination implements AutoCloseable {
  /** A server takes calls a moment before {@link #stopWith} can be told of it. */
  private static final int STARTING_SECONDS = 10;

  private final CompletableFuture<Runnable> stop = new CompletableFuture<>();
  private final CompletableFuture<Void> finished = new CompletableFuture<>();

  Termination() {
    Runtime.getRuntime().addShutdownHook(new Thread(this::terminate));
  }

  void stopWith(Runnable action) {
    stop.complete(action);
  }

  @Override
  public void close() {
    finished.complete(null);
  }

  /** Left to itself the JVM would exit with 143, which Kubernetes shows as an error. */
  private void terminate() {
    if (!finished.isDone()) {
      stop.completeOnTimeout(this::close, STARTING_SECONDS, TimeUnit.SECONDS).join().run();
      finished.join();
      LocalCopy.deleteAll(); // Not in a hook of its own, which would run beside the last calls.
      Runtime.getRuntime().halt(0);
    }
  }
}
