package io.infergate.models.schedule;

import static java.util.Objects.requireNonNull;

import io.infergate.api.Caller;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One distinct input on its way through a {@link Lane}, with everyone who waits for it. */
final class Job<I, O> {
  enum Stage {
    NEW,
    RECALLING,
    QUEUED,
    PREPARING,
    READY,
    RUNNING,
    DONE
  }

  final String key;
  final I input;
  final Set<Caller> callers = new HashSet<>();
  final CompletableFuture<O> result = new CompletableFuture<>();
  final long arrivalNanos = System.nanoTime();
  long waitedNanos;
  Stage stage = Stage.NEW;
  @Nullable Prepared<O> prepared;

  Job(String key, I input) {
    this.key = key;
    this.input = input;
  }

  Prepared<O> prepared() {
    return requireNonNull(prepared);
  }

  boolean isAbandoned() {
    return callers.stream().allMatch(Caller::hasLeft);
  }
}
