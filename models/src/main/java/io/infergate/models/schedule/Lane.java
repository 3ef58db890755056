package io.infergate.models.schedule;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.infergate.api.Caller;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.models.engine.Row;
import io.infergate.models.schedule.Job.Stage;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The cache and the queues in front of one network.
 *
 * <p>A key that is not in the cache has at most one {@link Job}, which later callers join. A job
 * stands in the queue of each of its callers, to be looked up on the {@link Shelf}, to be prepared
 * and to be run, and moves at the earliest of their turns. It is dropped once they have all left.
 * Only a few batches are prepared ahead, which bounds the memory that a long queue takes.
 *
 * <p>A cache hit takes no lock. All else is guarded by the {@link Scheduler}'s monitor, so nobody
 * can join a job between the decision to drop it and its removal.
 */
public final class Lane<I, O> {
  /**
   * Inputs that went through the network, calls of it, requests that needed none, open jobs, and
   * how long those inputs waited for a worker, in sum.
   */
  public record Counts(long inputs, long batches, long hits, long waiting, long waitedNanos) {}

  private static final int BATCHES_AHEAD_PER_WORKER = 2;
  private static final int ARRIVALS_PER_SWEEP = 64;

  private final Scheduler scheduler;
  private final Supplier<Pipeline<I, O>> loader;
  private final Cache<String, O> cache;
  private final @Nullable Shelf<O> shelf;
  private final Map<String, Job<I, O>> jobs = new HashMap<>();
  private final Turns<Job<I, O>> arrived = new Turns<>(job -> job.stage == Stage.NEW);
  private final Turns<Job<I, O>> queued = new Turns<>(job -> job.stage == Stage.QUEUED);
  private final Turns<Job<I, O>> ready = new Turns<>(job -> job.stage == Stage.READY);
  private final Map<Stage, Integer> jobsByStage = new EnumMap<>(Stage.class);
  private final LongAdder hits = new LongAdder();
  private @Nullable CompletableFuture<Pipeline<I, O>> loading;
  private @Nullable Pipeline<I, O> pipeline;
  private boolean recalling;
  private long arrivals;
  private long inputs;
  private long batches;
  private long waitedNanos;

  private Lane(
      Scheduler scheduler,
      long cacheEntries,
      @Nullable Shelf<O> shelf,
      Supplier<Pipeline<I, O>> loader) {
    this.shelf = shelf;
    this.scheduler = scheduler;
    this.loader = loader;
    this.cache = Caffeine.newBuilder().maximumSize(cacheEntries).executor(Runnable::run).build();
  }

  /**
   * The loader may block. It is called for the first input that is not on the shelf, and again for
   * the next if it fails.
   */
  public static <I, O> Lane<I, O> open(
      Scheduler scheduler,
      long cacheEntries,
      @Nullable Shelf<O> shelf,
      Supplier<Pipeline<I, O>> loader) {
    Lane<I, O> lane = new Lane<>(scheduler, cacheEntries, shelf, loader);
    scheduler.add(lane);
    return lane;
  }

  /** The result for an input, whose content the key stands for. Never blocks. */
  public CompletableFuture<O> submit(String key, I input) {
    O known = cache.getIfPresent(key);
    if (known == null) {
      synchronized (scheduler) {
        known = cache.getIfPresent(key);
        if (known == null) {
          return scheduler.isClosed()
              ? CompletableFuture.failedFuture(closing())
              : join(key, input);
        }
      }
    }
    hits.increment();
    return CompletableFuture.completedFuture(known);
  }

  /** Loads the network unless that is done, then runs a sample past the cache and the counts. */
  public CompletableFuture<?> warmUp(Supplier<I> sample) {
    return load().thenCompose(loaded -> scheduler.load(() -> warmUp(loaded, sample.get())));
  }

  private Row warmUp(Pipeline<I, O> loaded, I sample) {
    Row row = loaded.prepare(sample).row();
    for (int worker = 0; worker < Math.max(1, scheduler.gpus()); worker++) {
      loaded.run(List.of(row), worker, 1);
    }
    return row;
  }

  public Counts counts() {
    synchronized (scheduler) {
      return new Counts(inputs, batches, hits.sum(), jobs.size(), waitedNanos);
    }
  }

  static UdfException closing() {
    return new UdfException(Fault.CANCELLED, "the models are shutting down");
  }

  @Nullable Runnable nextPreparation() {
    Pipeline<I, O> loaded = pipeline;
    if (loaded == null) {
      return null;
    }
    // The further room lets a newcomer's row be ready for the next batch, beside a long queue's.
    int batchesAhead =
        BATCHES_AHEAD_PER_WORKER * scheduler.workers() + (queued.hasSeveralCallers() ? 2 : 0);
    int limit = batchesAhead * loaded.batchRows();
    limit += Math.max(0, scheduler.preparers() - scheduler.workers()); // Or some would stand idle.
    Job<I, O> job =
        count(Stage.PREPARING) + count(Stage.READY) < limit
            ? take(queued, any -> true, Stage.PREPARING)
            : null;
    return job == null ? null : () -> prepare(loaded, job);
  }

  /** Batches shrink with the queue, so workers end together. */
  Scheduler.@Nullable Pass nextBatch() {
    Pipeline<I, O> loaded = pipeline;
    if (loaded == null) {
      return null;
    }
    int share = (backlog() + scheduler.workers() - 1) / scheduler.workers();
    List<Job<I, O>> batch = new ArrayList<>();
    List<Row> rows = new ArrayList<>();
    int tokens = 0;
    while (batch.size() < Math.min(share, loaded.batchRows())) {
      int left = loaded.batchTokens() - tokens;
      Job<I, O> job = take(ready, next -> next.prepared().row().canJoin(rows, left), Stage.RUNNING);
      if (job == null) {
        break;
      }
      job.waitedNanos = System.nanoTime() - job.arrivalNanos;
      batch.add(job);
      rows.add(job.prepared().row());
      tokens += job.prepared().row().length();
    }
    return batch.isEmpty() ? null : (worker, threads) -> run(loaded, batch, worker, threads);
  }

  /** How many jobs will want a worker soon. */
  int backlog() {
    return pipeline == null ? 0 : jobs.size() - count(Stage.RUNNING);
  }

  void failAll(Throwable failure) {
    List.copyOf(jobs.values()).forEach(job -> fail(job, failure));
    arrived.clear();
    queued.clear();
    ready.clear();
  }

  private CompletableFuture<O> join(String key, I input) {
    // New work takes the room that deserted work gave up, maybe long before a worker is free.
    if (++arrivals % ARRIVALS_PER_SWEEP == 0) {
      dropDeserted(queued);
    }
    Job<I, O> job = jobs.get(key);
    if (job == null) {
      job = new Job<>(key, input);
      jobs.put(key, job);
      jobsByStage.merge(job.stage, 1, Integer::sum);
      move(job, shelf == null ? Stage.QUEUED : Stage.NEW);
    } else {
      hits.increment();
    }
    Caller caller = Caller.current();
    if (job.callers.add(caller)) {
      enqueue(caller, job);
    }
    // A copy, so that a caller who cancels it cancels nobody else's.
    return job.result.copy();
  }

  /** Puts the job in this caller's queue for its next step, unless that step is under way. */
  private void enqueue(Caller caller, Job<I, O> job) {
    if (job.stage == Stage.NEW) {
      arrived.add(caller, job);
      if (!recalling) {
        recalling = true;
        scheduler.execute(() -> recallAll(requireNonNull(shelf)));
      }
    } else if (job.stage == Stage.QUEUED || job.stage == Stage.READY) {
      (job.stage == Stage.QUEUED ? queued : ready).add(caller, job);
      var unused = load();
      scheduler.dispatch();
    }
  }

  /** Looks jobs up until none is new. One thread at a time does this. */
  private void recallAll(Shelf<O> kept) {
    while (true) {
      Job<I, O> job;
      synchronized (scheduler) {
        job = take(arrived, any -> true, Stage.RECALLING);
        if (job == null) {
          recalling = false;
          return;
        }
      }
      try {
        recalled(job, kept.get(job.key));
      } catch (RuntimeException | Error e) {
        synchronized (scheduler) {
          failAll(e);
        }
      }
    }
  }

  private void recalled(Job<I, O> job, @Nullable O result) {
    synchronized (scheduler) {
      if (result != null) {
        hits.increment();
        answer(job, result);
      } else if (job.stage == Stage.RECALLING) {
        move(job, Stage.QUEUED);
        job.callers.forEach(caller -> enqueue(caller, job));
      }
    }
  }

  private CompletableFuture<Pipeline<I, O>> load() {
    synchronized (scheduler) {
      if (loading == null) {
        loading = scheduler.load(this::loadNow);
      }
      return loading;
    }
  }

  private Pipeline<I, O> loadNow() {
    try {
      Pipeline<I, O> loaded = loader.get();
      synchronized (scheduler) {
        pipeline = loaded;
        scheduler.dispatch();
      }
      return loaded;
    } catch (RuntimeException | Error e) {
      synchronized (scheduler) {
        loading = null;
        failAll(e);
      }
      throw e;
    }
  }

  private @Nullable Job<I, O> take(Turns<Job<I, O>> turns, Predicate<Job<I, O>> fits, Stage next) {
    dropDeserted(turns);
    Job<I, O> job = turns.poll(fits);
    if (job != null) {
      move(job, next);
    }
    return job;
  }

  /** All at once and not in turn, since no limit counts their inputs any more. */
  private void dropDeserted(Turns<Job<I, O>> turns) {
    List<Job<I, O>> deserted = turns.removeDeserted();
    if (!deserted.isEmpty()) {
      // Wrapped here, or each job's future would make a wrapper with a stack trace.
      var left = new CompletionException(new UdfException(Fault.CANCELLED, "the caller left"));
      deserted.stream()
          .filter(Job::isAbandoned)
          .forEach(job -> end(job, () -> job.result.completeExceptionally(left)));
    }
  }

  private void prepare(Pipeline<I, O> loaded, Job<I, O> job) {
    try {
      Prepared<O> prepared = loaded.prepare(job.input);
      synchronized (scheduler) {
        if (job.stage == Stage.PREPARING) {
          job.prepared = prepared;
          move(job, Stage.READY);
          job.callers.forEach(caller -> ready.add(caller, job));
        }
      }
    } catch (RuntimeException | Error e) {
      fail(job, e);
    }
  }

  private void run(Pipeline<I, O> loaded, List<Job<I, O>> batch, int worker, int threads) {
    try {
      List<float[]> outputs =
          loaded.run(batch.stream().map(job -> job.prepared().row()).toList(), worker, threads);
      List<O> results = new ArrayList<>();
      for (Job<I, O> job : batch) {
        O result = job.prepared().finish().apply(outputs.get(results.size()));
        results.add(result);
        if (shelf != null) { // Before the answer, after which the process may end.
          shelf.put(job.key, result);
        }
      }
      succeed(batch, results);
    } catch (RuntimeException | Error e) {
      if (batch.size() == 1) {
        fail(batch.get(0), e);
      } else { // One row's fault must not fail its neighbours.
        batch.forEach(job -> run(loaded, List.of(job), worker, threads));
      }
    }
  }

  private void succeed(List<Job<I, O>> batch, List<O> results) {
    synchronized (scheduler) {
      batches++;
      inputs += batch.size();
      for (int row = 0; row < batch.size(); row++) {
        waitedNanos += batch.get(row).waitedNanos;
        answer(batch.get(row), results.get(row));
      }
    }
  }

  private void answer(Job<I, O> job, O result) {
    cache.put(job.key, result);
    end(job, () -> job.result.complete(result));
  }

  private void fail(Job<I, O> job, Throwable failure) {
    end(job, () -> job.result.completeExceptionally(UdfException.from(failure, Fault.INTERNAL)));
  }

  private void end(Job<I, O> job, Runnable delivery) {
    synchronized (scheduler) {
      if (jobs.remove(job.key, job)) {
        move(job, Stage.DONE);
        scheduler.deliveries().execute(delivery);
      }
    }
  }

  private void move(Job<I, O> job, Stage stage) {
    jobsByStage.merge(job.stage, -1, Integer::sum);
    jobsByStage.merge(stage, 1, Integer::sum);
    job.stage = stage;
  }

  private int count(Stage stage) {
    return jobsByStage.getOrDefault(stage, 0);
  }
}
