package io.infergate.models.schedule;

import static io.infergate.models.Fixtures.assertFault;
import static org.assertj.core.api.Assertions.assertThat;

import io.infergate.api.Caller;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.models.schedule.FakePipeline.Batch;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LaneTest {
  // With one worker: two batches of four.
  private static final int PREPARED_AHEAD = 8;

  private final FakePipeline pipeline = new FakePipeline();
  private final Caller caller = new Caller();
  private Scheduler scheduler;
  private Lane<String, String> lane;

  @AfterEach
  void stop() {
    pipeline.releaseAll();
    scheduler.close();
  }

  @Test
  void equalInputsShareOnePassAndThenComeFromTheCache() throws Exception {
    open(1);
    var cancelled = lane.submit("cat", "cat");
    var joined = lane.submit("cat", "cat");
    cancelled.cancel(true);
    pipeline.releaseAll();

    assertThat(joined.get()).isEqualTo("CAT");
    assertThat(lane.submit("cat", "cat")).isCompletedWithValue("CAT");
    assertOnePassAndHits(2);
  }

  @Test
  void theCacheIsBounded() throws Exception {
    open(1);
    pipeline.releaseAll();
    await(submit(caller, numbers(500)));
    await(submit(caller, numbers(500)));

    assertThat(lane.counts().inputs()).isGreaterThanOrEqualTo(900);
  }

  @Test
  void onlyEqualShapesShareABatch() throws Exception {
    occupy();
    var results = submit(caller, List.of("ant", "bee", "wasp", "moth", "flea", "tick", "gnat"));
    awaitPrepared(8);
    pipeline.releaseAll();

    assertThat(await(results))
        .containsExactly("ANT", "BEE", "WASP", "MOTH", "FLEA", "TICK", "GNAT");
    assertThat(pipeline.batches)
        .extracting(Batch::words)
        .contains(List.of("ant", "bee"), List.of("wasp", "moth", "flea", "tick"));
  }

  @Test
  void aBatchReachesPastRowsOfOtherShapes() throws Exception {
    occupy();
    var results = submit(caller, List.of("ant", "wasp", "bee", "moth", "fly", "beetle"));
    awaitPrepared(7);
    pipeline.releaseAll();

    assertThat(await(results)).containsExactly("ANT", "WASP", "BEE", "MOTH", "FLY", "BEETLE");
    assertThat(pipeline.batches)
        .extracting(Batch::words)
        .containsSequence(List.of("ant", "bee", "fly"), List.of("wasp", "moth"));
  }

  @Test
  void packedRowsShareABatchUpToItsTokens() throws Exception {
    occupy();
    var results = submit(caller, List.of("#abcd", "#abcdef", "#ab", "#a", "#abcdefghijkl"));
    awaitPrepared(6);
    pipeline.releaseAll();

    assertThat(await(results)).hasSize(5);
    assertThat(pipeline.batches).extracting(Batch::words).contains(List.of("#abcd", "#ab", "#a"));
  }

  @Test
  void eachGpuHasOneWorkerHoweverFewTheCores() throws Exception {
    open(1, 3);
    var results = submit(caller, numbers(20));

    assertThat(List.of(pipeline.awaitBatch(), pipeline.awaitBatch(), pipeline.awaitBatch()))
        .allMatch(batch -> batch.threads() == 1)
        .extracting(Batch::worker)
        .containsExactlyInAnyOrder(0, 1, 2);
    awaitPrepared(20);
    assertThat(pipeline.batches).hasSize(3);
    pipeline.releaseAll();
    assertThat(await(results)).isEqualTo(numbers(20));
  }

  @Test
  void everyCorePreparesForASingleGpu() throws Exception {
    int cores = 12;
    Phaser allAtOnce = new Phaser(cores);
    pipeline.preparing = word -> allAtOnce.arriveAndAwaitAdvance();
    open(cores, 1);
    pipeline.releaseAll();

    assertThat(await(submit(caller, numbers(cores)))).isEqualTo(numbers(cores));
    assertThat(pipeline.batches).extracting(Batch::worker).containsOnly(0);
  }

  @Test
  void everyGpuIsWarmed() throws Exception {
    open(1, 2);
    pipeline.releaseAll();

    lane.warmUp(() -> "sample").get();

    assertThat(pipeline.batches).extracting(Batch::worker).containsExactly(0, 1);
  }

  @Test
  void aLongQueueIsNeitherPreparedAtOnceNorServedBeforeANewcomer() throws Exception {
    occupy();
    var many = submit(caller, numbers(10_000));
    awaitPrepared(1 + PREPARED_AHEAD);
    assertThat(pipeline.prepared).hasSize(1 + PREPARED_AHEAD);

    // The one preparer begins the last word only when the others are ready for the worker.
    var one = submit(new Caller(), List.of("urgent", "09999", "last"));
    while (!pipeline.prepared.contains("last")) {
      Thread.sleep(1);
    }
    assertThat(pipeline.prepared).hasSizeLessThanOrEqualTo(1 + 2 * PREPARED_AHEAD);
    pipeline.releaseAll();
    await(one);
    await(many);
    assertThat(pipeline.wordsRun().subList(0, 20)).contains("urgent", "09999");
    assertThat(lane.counts().inputs()).isEqualTo(10_003);
  }

  @Test
  void workIsDroppedOnlyWhenAllItsCallersHaveLeft() throws Exception {
    occupy();
    var abandoned = submit(caller, numbers(100));
    awaitPrepared(1 + PREPARED_AHEAD);
    caller.leave();
    var wanted = submit(new Caller(), List.of("00050"));
    pipeline.releaseAll();

    assertThat(await(wanted)).containsExactly("00050");
    assertFault(Fault.CANCELLED, abandoned.get(0)::get);
    assertFault(Fault.CANCELLED, abandoned.get(99)::get);
    assertThat(pipeline.wordsRun()).containsExactly("first", "00050");
    assertThat(await(submit(new Caller(), List.of("00000")))).containsExactly("00000");
  }

  @Test
  void theWorkOfACallerWhoLeftDoesNotWaitItsTurnToBeDropped() throws Exception {
    occupy();
    // Two callers take all the room for prepared rows, so that none of the third's is under way.
    var unused = submit(new Caller(), numbers(50));
    unused = submit(new Caller(), numbers(100).subList(50, 100));
    awaitPrepared(1 + 2 * PREPARED_AHEAD);
    var abandoned = submit(caller, numbers(200).subList(100, 200));
    caller.leave();
    pipeline.releaseOne();

    assertFault(Fault.CANCELLED, abandoned.get(99)::get);
    assertThat(lane.counts().waiting()).isEqualTo(100);
  }

  @Test
  void newWorkDisplacesDesertedWorkWhileEveryWorkerIsBusy() throws Exception {
    occupy();
    var abandoned = submit(caller, numbers(100));
    awaitPrepared(1 + PREPARED_AHEAD);
    caller.leave();
    var unused = submit(new Caller(), numbers(200).subList(100, 200));

    assertFault(Fault.CANCELLED, abandoned.get(99)::get);
  }

  @Test
  void aBadRowFailsAloneAndIsNotRemembered() throws Exception {
    occupy();
    var results = submit(caller, List.of("junk", "wasp", "boom", "moth", "end"));
    awaitPrepared(6);
    pipeline.releaseAll();

    assertFault(Fault.BAD_INPUT, results.get(0)::get);
    assertFault(Fault.INTERNAL, results.get(2)::get).contains("boom");
    assertThat(await(List.of(results.get(1), results.get(3)))).containsExactly("WASP", "MOTH");
    assertThat(pipeline.batches).extracting(Batch::words).contains(List.of("wasp", "boom", "moth"));
    assertFault(Fault.BAD_INPUT, lane.submit("junk", "junk")::get);
    assertThat(pipeline.prepared).filteredOn("junk"::equals).hasSize(2);
  }

  @Test
  void aLoneRequestGetsEveryCoreAndABurstIsSpread() throws Exception {
    open(4);
    var lone = lane.submit("lone", "lone");
    assertThat(pipeline.awaitBatch().threads()).isEqualTo(4);
    var burst = submit(caller, numbers(4));
    awaitPrepared(5);
    assertThat(pipeline.batches).as("no core is free").hasSize(1);

    pipeline.releaseOne();
    assertThat(lone.get()).isEqualTo("LONE");
    for (int worker = 0; worker < 4; worker++) {
      Batch batch = pipeline.awaitBatch();
      assertThat(batch.words()).hasSize(1);
      assertThat(batch.threads()).isEqualTo(1);
    }
    pipeline.releaseAll();
    assertThat(await(burst)).isEqualTo(numbers(4));
  }

  @Test
  void lanesTakeTurnsOnTheSameCores() throws Exception {
    occupy();
    var many = submit(caller, numbers(100));
    var other = Lane.open(scheduler, 10, null, () -> pipeline).submit("other model", "other model");
    awaitPrepared(2 + PREPARED_AHEAD);
    assertThat(pipeline.batches).hasSize(1);
    pipeline.releaseAll();

    assertThat(other.get()).isEqualTo("OTHER MODEL");
    await(many);
    assertThat(pipeline.wordsRun().subList(0, 10)).contains("other model");
  }

  @Test
  void aContinuationThatWaitsHoldsUpNoWorker() throws Exception {
    open(1);
    var nested =
        lane.submit("outer", "outer").thenApply(outer -> lane.submit("inner", "inner").join());
    pipeline.releaseAll();

    assertThat(nested.get()).isEqualTo("INNER");
  }

  @Test
  void aFailedLoadIsTriedAgain() throws Exception {
    AtomicInteger attempts = new AtomicInteger();
    scheduler = new Scheduler(1, 0);
    lane =
        Lane.open(
            scheduler,
            10,
            null,
            () -> {
              if (attempts.incrementAndGet() == 1) {
                throw new UdfException(Fault.MODEL_UNAVAILABLE, "not yet");
              }
              return pipeline;
            });
    pipeline.releaseAll();

    assertFault(Fault.MODEL_UNAVAILABLE, lane.submit("cat", "cat")::get).isEqualTo("not yet");
    assertThat(lane.submit("cat", "cat").get()).isEqualTo("CAT");
  }

  @Test
  void whatIsOnTheShelfLoadsNothingAndOnlyResultsAreShelved() throws Exception {
    Map<String, String> kept = new ConcurrentHashMap<>(Map.of("cat", "KEPT"));
    AtomicInteger loads = new AtomicInteger();
    scheduler = new Scheduler(1, 0);
    lane =
        Lane.open(
            scheduler,
            10,
            new Shelf<>() {
              @Override
              public String get(String key) {
                if (key.equals("gone")) {
                  throw new UdfException(Fault.MODEL_UNAVAILABLE, "no files");
                }
                return kept.get(key);
              }

              @Override
              public void put(String key, String result) {
                kept.put(key, result);
              }
            },
            () -> {
              loads.incrementAndGet();
              return pipeline;
            });
    pipeline.releaseAll();

    assertFault(Fault.MODEL_UNAVAILABLE, lane.submit("gone", "gone")::get).isEqualTo("no files");
    assertThat(lane.submit("cat", "cat").get()).isEqualTo("KEPT");
    assertThat(loads).hasValue(0);
    assertThat(lane.submit("dog", "dog").get()).isEqualTo("DOG");
    assertFault(Fault.BAD_INPUT, lane.submit("junk", "junk")::get);
    assertThat(kept).isEqualTo(Map.of("cat", "KEPT", "dog", "DOG"));
    assertOnePassAndHits(1);
  }

  @Test
  void closingCancelsWaitingWorkAndWaitsForRunningWork() throws Exception {
    occupy();
    var waiting = lane.submit("cat", "cat");
    var closed = CompletableFuture.runAsync(scheduler::close);

    assertFault(Fault.CANCELLED, waiting::get);
    assertFault(Fault.CANCELLED, lane.submit("dog", "dog")::get);
    assertThat(closed).isNotDone();
    pipeline.releaseAll();
    closed.get();
    assertThat(scheduler.hasStopped()).isTrue();
  }

  @Test
  void aHeldWorkerAgesAndTheRowsBehindItCountTheirWait() throws Exception {
    occupy();
    var behind = lane.submit("cat", "cat");
    long submitted = System.nanoTime();
    Thread.sleep(20);
    Duration held = Duration.ofNanos(System.nanoTime() - submitted);
    assertThat(scheduler.oldestTask()).isGreaterThanOrEqualTo(held);

    pipeline.releaseAll();
    assertThat(behind.get()).isEqualTo("CAT");
    assertThat(lane.counts().waitedNanos()).isGreaterThanOrEqualTo(held.toNanos());
    scheduler.close();
    assertThat(scheduler.oldestTask()).isZero();
  }

  private void assertOnePassAndHits(long hits) {
    Lane.Counts counts = lane.counts();
    assertThat(counts).isEqualTo(new Lane.Counts(1, 1, hits, 0, counts.waitedNanos()));
  }

  private void open(int cores) {
    open(cores, 0);
  }

  private void open(int cores, int gpus) {
    scheduler = new Scheduler(cores, gpus);
    lane = Lane.open(scheduler, 100, null, () -> pipeline);
  }

  /** Opens a lane whose only worker is held up by the word "first". */
  private void occupy() throws InterruptedException {
    open(1);
    var unused = lane.submit("first", "first");
    assertThat(pipeline.awaitBatch().words()).containsExactly("first");
  }

  private List<CompletableFuture<String>> submit(Caller who, List<String> words) throws Exception {
    return who.run(() -> words.stream().map(word -> lane.submit(word, word)).toList());
  }

  /** With one preparer, all but the last of these are then certainly in the queue for a worker. */
  private void awaitPrepared(int count) throws InterruptedException {
    while (pipeline.prepared.size() < count) {
      Thread.sleep(1);
    }
  }

  private static List<String> await(List<CompletableFuture<String>> results) {
    return results.stream().map(CompletableFuture::join).toList();
  }

  private static List<String> numbers(int count) {
    return IntStream.range(0, count).mapToObj("%05d"::formatted).toList();
  }
}
