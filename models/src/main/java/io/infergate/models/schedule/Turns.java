package io.infergate.models.schedule;

import io.infergate.api.Caller;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A queue for each caller, served in rotation. Not thread-safe. */
final class Turns<T> {
  private final Map<Caller, Deque<T>> queues = new LinkedHashMap<>();
  private final Predicate<T> stillWaits;

  /** An item may stand in several queues. Once it no longer waits, it is skipped in all. */
  Turns(Predicate<T> stillWaits) {
    this.stillWaits = stillWaits;
  }

  void add(Caller caller, T item) {
    queues.computeIfAbsent(caller, unused -> new ArrayDeque<>()).add(item);
  }

  /** Takes the first item that fits, by the order of turns, and sends its caller to the back. */
  @Nullable T poll(Predicate<T> fits) {
    for (Iterator<Map.Entry<Caller, Deque<T>>> turns = queues.entrySet().iterator();
        turns.hasNext(); ) {
      Map.Entry<Caller, Deque<T>> turn = turns.next();
      Deque<T> queue = turn.getValue();
      while (!queue.isEmpty() && !stillWaits.test(queue.getFirst())) {
        queue.removeFirst();
      }
      if (queue.isEmpty()) {
        turns.remove();
      }
      for (Iterator<T> items = queue.iterator(); items.hasNext(); ) {
        T item = items.next();
        if (stillWaits.test(item) && fits.test(item)) {
          items.remove();
          turns.remove();
          if (!queue.isEmpty()) {
            queues.put(turn.getKey(), queue);
          }
          return item;
        }
      }
    }
    return null;
  }

  /** Removes the queues of callers who have left, and gives the items that waited in them. */
  List<T> removeDeserted() {
    List<T> deserted = new ArrayList<>();
    queues.entrySet().removeIf(turn -> turn.getKey().hasLeft() && deserted.addAll(turn.getValue()));
    deserted.removeIf(stillWaits.negate());
    return deserted;
  }

  boolean hasSeveralCallers() {
    return queues.size() > 1;
  }

  void clear() {
    queues.clear();
  }
}
