package io.infergate.models;

import static io.infergate.models.Fixtures.await;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.infergate.api.Caller;
import io.infergate.models.schedule.Scheduler;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class GathererTest {
  private final Scheduler scheduler = new Scheduler(2, 0);
  private final List<List<Integer>> groups = new CopyOnWriteArrayList<>();
  private final Gatherer<Integer, Integer> gatherer = new Gatherer<>(scheduler, 3, this::negate);
  private final Caller caller = new Caller();
  private final List<CompletableFuture<Integer>> inputs =
      Stream.generate(CompletableFuture<Integer>::new).limit(5).toList();

  @AfterEach
  void close() {
    scheduler.close();
  }

  @Test
  void aCallersInputsWaitForAFullGroupOrForItsLast() throws Exception {
    List<CompletionStage<Integer>> results = submitAll();
    for (int i = 0; i < inputs.size(); i++) {
      inputs.get(i).complete(i);
    }

    assertThat(results).map(Fixtures::await).containsExactly(0, -1, -2, -3, -4);
    assertThat(groups).containsExactlyInAnyOrder(List.of(0, 1, 2), List.of(3, 4));
  }

  @Test
  void aLoneRequestDoesNotWaitForAnothersInputs() throws Exception {
    var unused = submitAll();

    assertThat(await(gatherer.submit(completedFuture(7)))).isEqualTo(-7);
  }

  @Test
  void aFailedInputReleasesThoseThatWaitedForIt() throws Exception {
    List<CompletionStage<Integer>> results = submitAll();
    inputs.get(0).complete(7);
    inputs.forEach(input -> input.completeExceptionally(new IllegalStateException("no input")));

    assertThat(await(results.get(0))).isEqualTo(-7);
    assertThatThrownBy(() -> await(results.get(1))).hasMessageContaining("no input");
  }

  @Test
  void nothingIsDoneForACallerWhoHasLeft() throws Exception {
    List<CompletionStage<Integer>> results = submitAll();
    caller.leave();
    inputs.forEach(input -> input.complete(7));

    for (CompletionStage<Integer> result : results) {
      assertThatThrownBy(() -> await(result)).hasMessageContaining("cancelled");
    }
    assertThat(groups).isEmpty();
  }

  private List<CompletionStage<Integer>> submitAll() throws Exception {
    return caller.run(() -> inputs.stream().map(gatherer::submit).toList());
  }

  private List<Integer> negate(List<Integer> group) {
    groups.add(group);
    return group.stream().map(value -> -value).toList();
  }
}
