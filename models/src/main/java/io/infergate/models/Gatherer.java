package io.infergate.models;

import io.infergate.api.Caller;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.models.schedule.Scheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/**
 * Gathers inputs that arrive one by one, for work that costs little more for a group than for one.
 *
 * <p>There is no timer. Inputs wait for a full group only while each of their callers has more on
 * the way, so a lone request never waits. This object's monitor guards all of its state.
 */
final class Gatherer<I, O> {
  private record Arrival<I, O>(Caller caller, I input, CompletableFuture<O> result) {}

  private final Scheduler scheduler;
  private final int groupSize;
  private final Function<List<I>, List<O>> work;
  private final Map<Caller, Integer> onTheWay = new HashMap<>();
  private final Queue<Arrival<I, O>> arrived = new ArrayDeque<>();
  private int freeWorkers = Runtime.getRuntime().availableProcessors();

  Gatherer(Scheduler scheduler, int groupSize, Function<List<I>, List<O>> work) {
    this.scheduler = scheduler;
    this.groupSize = groupSize;
    this.work = work;
  }

  CompletionStage<O> submit(CompletionStage<I> coming) {
    Caller caller = Caller.current();
    CompletableFuture<O> result = new CompletableFuture<>();
    synchronized (this) {
      onTheWay.merge(caller, 1, Integer::sum);
    }
    coming.whenComplete(
        (input, failure) -> {
          synchronized (this) {
            onTheWay.computeIfPresent(caller, (same, count) -> count == 1 ? null : count - 1);
            if (failure == null) {
              arrived.add(new Arrival<>(caller, input, result));
            }
          }
          dispatch();
          if (failure != null) {
            result.completeExceptionally(failure);
          }
        });
    return result;
  }

  private void dispatch() {
    for (var group = nextGroup(); !group.isEmpty(); group = nextGroup()) {
      start(group);
    }
  }

  /** Takes a worker too, unless the group is empty. */
  private synchronized List<Arrival<I, O>> nextGroup() {
    List<Arrival<I, O>> group = new ArrayList<>();
    boolean due =
        arrived.size() >= groupSize
            || arrived.stream().anyMatch(each -> !onTheWay.containsKey(each.caller()));
    if (due && freeWorkers > 0) {
      freeWorkers--;
      while (group.size() < groupSize && !arrived.isEmpty()) {
        group.add(arrived.remove());
      }
    }
    return group;
  }

  private void start(List<Arrival<I, O>> group) {
    var unused =
        scheduler
            .load(() -> run(group))
            .whenComplete(
                (outputs, failure) -> {
                  synchronized (this) {
                    freeWorkers++;
                  }
                  dispatch();
                  for (int i = 0; i < group.size(); i++) {
                    if (failure == null) {
                      group.get(i).result().complete(outputs.get(i));
                    } else {
                      group.get(i).result().completeExceptionally(failure);
                    }
                  }
                });
  }

  private List<O> run(List<Arrival<I, O>> group) {
    if (group.stream().allMatch(each -> each.caller().hasLeft())) {
      throw new UdfException(Fault.CANCELLED, "the call was cancelled");
    }
    return work.apply(group.stream().map(Arrival::input).toList());
  }
}
