package io.infergate.models.schedule;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Shares the processor, or the GPUs, among all models' {@link Lane}s.
 *
 * <p>There is no timer. Whenever work arrives or a thread finishes, {@link #dispatch} starts what
 * can start: preparations up to one per worker, and batches while cores are free, with the lanes
 * taking turns. A batch gets the free cores that no other waiting row could use, so a lone request
 * has them all and a long queue runs one worker on each.
 *
 * <p>Where there are GPUs, each has a worker, and there is a preparation for each core.
 *
 * <p>This object's monitor guards its own state and every lane's. Nothing slow happens under it.
 */
public final class Scheduler implements AutoCloseable {
  /** A batch, which has yet to learn who runs it. */
  interface Pass {
    void run(int worker, int threads);
  }

  // Each worker holds a pass's activations, so further cores join the workers' teams instead.
  private static final int MAX_WORKERS = 8;
  private static final int CLOSING_SECONDS = 30;

  private final int gpus;
  private final int workers;
  private final int preparerCount;
  private final ExecutorService loaders = Executors.newCachedThreadPool(daemons("model-loader"));
  private final ExecutorService preparers;
  private final List<ExecutorService> engines;
  private final BitSet busyEngines = new BitSet();
  // Users' continuations run here. The pool grows if one of them waits for another result.
  private final Executor deliveries = new ForkJoinPool();
  // All lanes, in the order of their turns at each stage.
  private final Deque<Lane<?, ?>> preparing = new ArrayDeque<>();
  private final Deque<Lane<?, ?>> running = new ArrayDeque<>();
  // Read without the monitor, which whatever is stuck might hold.
  private final Map<Runnable, Long> startNanos = new ConcurrentHashMap<>();
  private int freeCores;
  private int freePreparers;
  private boolean closed;

  public Scheduler(int cores, int gpus) {
    this.gpus = gpus;
    workers = gpus > 0 ? gpus : Math.min(cores, MAX_WORKERS);
    preparerCount = gpus > 0 ? cores : workers;
    preparers = Executors.newFixedThreadPool(preparerCount, daemons("model-preparer"));
    ThreadFactory engineThreads = daemons("model-engine");
    engines = IntStream.range(0, workers).mapToObj(n -> engine(n, engineThreads)).toList();
    freeCores = gpus > 0 ? gpus : cores;
    freePreparers = preparerCount;
  }

  /** Does work that may block for long, such as a download, on a thread of its own. */
  public synchronized <T> CompletableFuture<T> load(Supplier<T> work) {
    return closed
        ? CompletableFuture.failedFuture(Lane.closing())
        : CompletableFuture.supplyAsync(work, loaders);
  }

  /** Fails the waiting work, and returns once the work under way has left native code. */
  @Override
  public void close() {
    synchronized (this) {
      closed = true;
      running.forEach(lane -> lane.failAll(Lane.closing()));
    }
    pools().forEach(ExecutorService::shutdownNow);
    try {
      for (ExecutorService pool : pools()) {
        pool.awaitTermination(CLOSING_SECONDS, TimeUnit.SECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Whether it is closed and none of its threads can still be using a network. */
  public boolean hasStopped() {
    return pools().stream().allMatch(ExecutorService::isTerminated);
  }

  /**
   * The age of the oldest batch or preparation under way. One whose thread is stuck, or never came,
   * only grows older.
   */
  public Duration oldestTask() {
    long now = System.nanoTime();
    return Duration.ofNanos(
        startNanos.values().stream().mapToLong(start -> now - start).reduce(0, Math::max));
  }

  /** Like {@link #load}, for work without a result. The scheduler must be open. */
  void execute(Runnable work) {
    loaders.execute(work);
  }

  synchronized void add(Lane<?, ?> lane) {
    preparing.add(lane);
    running.add(lane);
  }

  synchronized boolean isClosed() {
    return closed;
  }

  int workers() {
    return workers;
  }

  int gpus() {
    return gpus;
  }

  int preparers() {
    return preparerCount;
  }

  Executor deliveries() {
    return deliveries;
  }

  synchronized void dispatch() {
    boolean started = true;
    while (started && !closed) {
      // Batches first: taking or dropping prepared rows makes room for more.
      started = startBatch() || startPreparation();
    }
  }

  private boolean startPreparation() {
    Runnable preparation = freePreparers == 0 ? null : inTurn(preparing, Lane::nextPreparation);
    if (preparation == null) {
      return false;
    }
    freePreparers--;
    start(preparers, preparation, () -> freePreparers++);
    return true;
  }

  private boolean startBatch() {
    int freeEngines = workers - busyEngines.cardinality();
    Pass batch = freeCores == 0 || freeEngines == 0 ? null : inTurn(running, Lane::nextBatch);
    if (batch == null) {
      return false;
    }
    int backlog = running.stream().mapToInt(Lane::backlog).sum();
    int threads = gpus > 0 ? 1 : Math.max(1, freeCores / Math.min(freeEngines, 1 + backlog));
    int engine = busyEngines.nextClearBit(0);
    busyEngines.set(engine);
    freeCores -= threads;
    start(
        engines.get(engine),
        () -> batch.run(engine, threads),
        () -> {
          busyEngines.clear(engine);
          freeCores += threads;
        });
    return true;
  }

  private void start(Executor pool, Runnable task, Runnable release) {
    startNanos.put(task, System.nanoTime());
    pool.execute(
        () -> {
          try {
            task.run();
          } finally {
            synchronized (this) {
              startNanos.remove(task);
              release.run();
              dispatch();
            }
          }
        });
  }

  /** The work of the first lane that has any. Every lane that is asked goes to the back. */
  private static <T> @Nullable T inTurn(
      Deque<Lane<?, ?>> lanes, Function<Lane<?, ?>, @Nullable T> next) {
    T work = null;
    for (int asked = 0; work == null && asked < lanes.size(); asked++) {
      lanes.add(lanes.removeFirst());
      work = next.apply(lanes.getLast());
    }
    return work;
  }

  private List<ExecutorService> pools() {
    return Stream.concat(Stream.of(loaders, preparers), engines.stream()).toList();
  }

  /**
   * OpenMP keeps a team for every thread that has led one. Once the teams outnumber the cores, they
   * sleep between operators, which can double a short pass. So the first free engine always gets
   * the batch, and the later ones end when idle, with their teams.
   */
  private ExecutorService engine(int index, ThreadFactory threads) {
    var engine =
        new ThreadPoolExecutor(1, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), threads);
    engine.allowCoreThreadTimeOut(index > 0 && gpus == 0); // A GPU's thread keeps cuDNN's plans.
    return engine;
  }

  private static ThreadFactory daemons(String name) {
    AtomicInteger count = new AtomicInteger();
    return task -> {
      Thread thread = new Thread(task, name + "-" + count.incrementAndGet());
      // Or it would inherit a function jar's loader, in which DJL finds no engine.
      thread.setContextClassLoader(Scheduler.class.getClassLoader());
      thread.setDaemon(true);
      return thread;
    };
  }
}
