package io.infergate.gateway.cli;

import java.util.concurrent.CompletableFuture;

/** Makes SIGTERM an orderly end. Close it once all else is closed. */
final class Termination implements AutoCloseable {
  private final CompletableFuture<Void> finished = new CompletableFuture<>();

  /** Left to itself the JVM would exit with 143, which Kubernetes shows as an error. */
  void stopWith(Runnable stop) {
    Runnable hook =
        () -> {
          if (!finished.isDone()) {
            stop.run();
            finished.join();
            Runtime.getRuntime().halt(0);
          }
        };
    Runtime.getRuntime().addShutdownHook(new Thread(hook));
  }

  @Override
  public void close() {
    finished.complete(null);
  }
}
