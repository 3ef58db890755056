package io.infergate.gateway.flight;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.vector.FieldVector;

/** Answers an exchange's rows in one of the dialects' shapes. It runs on the output's executor. */
interface Reply {
  /** Sends what can be sent before any row. */
  CompletableFuture<Void> begin();

  /** Starts on some rows now, and sends their results once {@code earlier} ones have gone. */
  CompletableFuture<Void> answer(
      List<FieldVector> arguments, int from, int count, CompletableFuture<Void> earlier);

  /** Sends whatever was held back. */
  default CompletableFuture<Void> finish() {
    return CompletableFuture.completedFuture(null);
  }
}
