package io.infergate.gateway.function;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.infergate.api.Caller;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Where one function's code runs: off the event loops, within its concurrency limit and timeout.
 *
 * <p>A lane has a fixed number of places, and callers take turns at them. A task holds its place
 * while it has a thread and, under a declared limit, until its stage completes too. So threads that
 * are stuck in one function cost only that function. The lane's monitor guards all mutable state,
 * its tasks' included, and no future is completed while it is held.
 */
public final class Lane {
  /** Threads for work that may block. The lanes' places keep it small. */
  public static final Executor THREADS =
      Executors.newCachedThreadPool(
          work -> {
            Thread thread = new Thread(work, "infergate-function");
            thread.setDaemon(true);
            thread.setContextClassLoader(Lane.class.getClassLoader());
            return thread;
          });

  private final int places;
  private final int placesPerCaller;
  private final boolean limitsStages;
  private final long timeoutMillis;
  private final ClassLoader classLoader;
  private final Map<Caller, Queue<Task<?>>> waiting = new LinkedHashMap<>();
  private final Multiset<Caller> taken = HashMultiset.create();
  private int stuck;

  /** A lane with a thread per core and no other limit. */
  public Lane() {
    this(0, 0, Lane.class.getClassLoader());
  }

  /** A lane with the limits of {@link io.infergate.api.Udf}, where 0 means none. */
  public Lane(int concurrency, long timeoutMillis, ClassLoader classLoader) {
    this(concurrency, Integer.MAX_VALUE, timeoutMillis, classLoader);
  }

  private Lane(int concurrency, int placesPerCaller, long timeoutMillis, ClassLoader classLoader) {
    this.placesPerCaller = placesPerCaller;
    this.places = concurrency > 0 ? concurrency : Runtime.getRuntime().availableProcessors();
    this.limitsStages = concurrency > 0;
    this.timeoutMillis = timeoutMillis;
    this.classLoader = classLoader;
  }

  /** A lane for long waits, of which no caller can take all places. */
  public static Lane shared(int places, int placesPerCaller) {
    return new Lane(places, placesPerCaller, 0, Lane.class.getClassLoader());
  }

  public boolean hasLimits() {
    return limitsStages || timeoutMillis > 0;
  }

  /** How many of these rows one task should take. Declared limits are per row. */
  public int rowsPerTask(int rows) {
    return hasLimits() ? 1 : Math.max(1, rows / (4 * places));
  }

  /** Runs {@code work} when its turn comes, unless the caller has left by then. */
  public <T> CompletableFuture<T> run(Caller caller, Callable<CompletionStage<T>> work) {
    Task<T> task = new Task<>(caller, work);
    synchronized (this) {
      waiting.computeIfAbsent(caller, unused -> new ArrayDeque<>()).add(task);
    }
    startNext();
    return task.result;
  }

  private void startNext() {
    Task<?> first = admit();
    if (first != null) {
      THREADS.execute(
          () -> {
            Thread.currentThread().setContextClassLoader(classLoader);
            for (Task<?> task = first; task != null; task = admit()) {
              task.run();
            }
            Thread.currentThread().setContextClassLoader(Lane.class.getClassLoader());
          });
    }
    refuseIfStuck();
  }

  private synchronized @Nullable Task<?> admit() {
    Caller next =
        taken.size() == places
            ? null
            : waiting.keySet().stream()
                .filter(caller -> taken.count(caller) < placesPerCaller)
                .findFirst()
                .orElse(null);
    Queue<Task<?>> queue = waiting.remove(next);
    if (queue == null) {
      return null;
    }
    Task<?> task = queue.remove();
    if (!queue.isEmpty()) {
      waiting.put(task.caller, queue);
    }
    taken.add(task.caller);
    return task;
  }

  private void refuseIfStuck() {
    List<Task<?>> refused = new ArrayList<>();
    synchronized (this) {
      if (stuck == places) {
        waiting.values().forEach(refused::addAll);
        waiting.clear();
      }
    }
    for (Task<?> task : refused) {
      task.result.completeExceptionally(
          new UdfException(Fault.OVERLOAD, "all of its threads are stuck in calls that timed out"));
    }
  }

  private final class Task<T> {
    /** How long an interrupted thread may take to return before it counts as stuck. */
    private static final long GRACE_MILLIS = 1000;

    private final Caller caller;
    private final Callable<CompletionStage<T>> work;
    private final CompletableFuture<T> result = new CompletableFuture<>();
    private @Nullable Thread thread;
    private boolean countedStuck;

    Task(Caller caller, Callable<CompletionStage<T>> work) {
      this.caller = caller;
      this.work = work;
    }

    void run() {
      synchronized (Lane.this) {
        thread = Thread.currentThread();
      }
      CompletableFuture<T> timed = new CompletableFuture<>();
      if (timeoutMillis > 0) {
        var unused = timed.orTimeout(timeoutMillis, TimeUnit.MILLISECONDS);
      }
      var unused = timed.whenComplete(this::finish);
      start().whenComplete((value, failure) -> settle(timed, value, failure));

      boolean stillInProgress = limitsStages && !timed.isDone();
      synchronized (Lane.this) {
        thread = null;
        stuck -= countedStuck ? 1 : 0;
        taken.remove(caller, stillInProgress ? 0 : 1);
      }
      Thread.interrupted(); // A timeout's interrupt must not reach the next task.
      if (stillInProgress) {
        unused = timed.whenComplete((value, failure) -> releasePlace());
      }
    }

    private CompletionStage<T> start() {
      try {
        if (caller.hasLeft()) {
          throw new UdfException(Fault.CANCELLED, "the call was cancelled");
        }
        return caller.run(work);
      } catch (Throwable failure) {
        return CompletableFuture.failedStage(failure);
      }
    }

    private void settle(CompletableFuture<T> timed, T value, @Nullable Throwable failure) {
      if (failure == null) {
        timed.complete(value);
      } else {
        // Wrapped, so that a function's own TimeoutException is not taken for the lane's.
        timed.completeExceptionally(UdfException.from(failure, Fault.FUNCTION));
      }
    }

    private void finish(T value, @Nullable Throwable failure) {
      if (failure == null) {
        result.complete(value);
      } else if (failure instanceof TimeoutException) {
        THREADS.execute(this::timeOut);
      } else {
        result.completeExceptionally(failure);
      }
    }

    private void timeOut() {
      result.completeExceptionally(
          new UdfException(
              Fault.TIMEOUT, "it took longer than its timeout of %d ms".formatted(timeoutMillis)));
      synchronized (Lane.this) {
        if (thread != null) {
          thread.interrupt();
        }
      }
      CompletableFuture.delayedExecutor(GRACE_MILLIS, TimeUnit.MILLISECONDS, THREADS)
          .execute(this::countIfStuck);
    }

    private void countIfStuck() {
      synchronized (Lane.this) {
        countedStuck = thread != null;
        stuck += countedStuck ? 1 : 0;
      }
      refuseIfStuck();
    }

    private void releasePlace() {
      synchronized (Lane.this) {
        taken.remove(caller);
      }
      startNext();
    }
  }
}
