package io.infergate.gateway.limit;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import java.util.concurrent.CompletableFuture;

/** The calls in progress, over Flight and HTTP together. */
public final class OpenCalls {
  private final int most;
  private final CompletableFuture<Void> drained = new CompletableFuture<>();
  private int count;
  private boolean draining;

  OpenCalls(int most) {
    this.most = most;
  }

  /** Throws if the call is refused. Otherwise it must {@link #leave}, once. */
  public synchronized void enter() {
    if (draining) {
      throw new UdfException(Fault.OVERLOAD, "the gateway is shutting down; try again");
    }
    if (isFull()) {
      throw new UdfException(
          Fault.OVERLOAD, "limits.calls, which is %d, are in progress; try again".formatted(most));
    }
    count++;
  }

  public synchronized void leave() {
    count--;
    completeIfDrained();
  }

  /** Refuses calls from now on, and completes once the last has left. */
  public synchronized CompletableFuture<Void> drain() {
    draining = true;
    completeIfDrained();
    return drained;
  }

  public synchronized int count() {
    return count;
  }

  public synchronized boolean isFull() {
    return count >= most;
  }

  private void completeIfDrained() {
    if (draining && count == 0) {
      drained.complete(null);
    }
  }
}
