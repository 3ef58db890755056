package io.infergate.gateway.http;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.limit.Budget;

/**
 * One HTTP call's part of the server's budget. It grows with what exists, never with what is
 * promised.
 */
final class Lease implements AutoCloseable {
  private final Budget budget;
  private final long mostMebibytes;
  private long bytes;
  private int rows;
  private boolean closed;

  /** Throws if the call is refused. */
  Lease(Budget budget, int configuredMebibytes) {
    this.budget = budget;
    // Half for the body, and half for its results.
    this.mostMebibytes = Math.min(configuredMebibytes, (Budget.MOST_BYTES_FOR_HEAP / 2) >> 20);
    budget.calls().enter();
  }

  /** Throws if a body or its results, called {@code what}, cannot be this large. */
  void checkSize(String what, long size) {
    if (size > mostMebibytes << 20) {
      throw HttpError.tooLarge(
          "%s over limits.message_mib, which is %d (or a sixteenth of the Java heap); send fewer rows"
              .formatted(what, mostMebibytes));
    }
  }

  /** Throws if other calls leave no room. */
  synchronized void grow(long more) {
    requireRoom(!closed && budget.memory().grow(bytes, more), "limits.in_flight_mib");
    bytes += more;
  }

  /** Throws if other calls leave no room. */
  synchronized void addRow() {
    requireRoom(!closed && budget.rows().take(rows, 1) == 1, "limits.rows");
    rows++;
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      budget.memory().release(bytes);
      budget.rows().release(rows);
      budget.calls().leave();
    }
  }

  private void requireRoom(boolean granted, String limit) {
    if (closed) {
      throw new UdfException(Fault.CANCELLED, "the call was cancelled");
    }
    if (!granted) {
      close(); // At once, so that the other calls can finish.
      throw new UdfException(
          Fault.OVERLOAD, "calls in progress have reached " + limit + "; try again");
    }
  }
}
