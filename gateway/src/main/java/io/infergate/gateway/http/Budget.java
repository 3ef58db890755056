package io.infergate.gateway.http;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;

/** The bytes of bodies and results that HTTP calls hold, each and all together. */
final class Budget {
  private static final int LARGEST_CALLS_AT_ONCE = 2;

  private final int mostMebibytes;
  private final long mostBytes;
  private long held;

  Budget(int configuredMebibytes) {
    // Parsing makes about seven copies of a body's longest string.
    long heapMebibytes = Runtime.getRuntime().maxMemory() >> 20;
    this.mostMebibytes =
        (int) Math.min(configuredMebibytes, heapMebibytes / 8 / LARGEST_CALLS_AT_ONCE);
    this.mostBytes = (long) mostMebibytes << 20;
  }

  Lease lease() {
    return new Lease();
  }

  /** One call's part. It grows with the bytes that exist, never with those that are promised. */
  final class Lease implements AutoCloseable {
    private long bytes;
    private boolean closed;

    /** Throws if a body or its results, called {@code what}, cannot be this large. */
    void checkSize(String what, long size) {
      if (size > mostBytes) {
        throw HttpError.tooLarge(
            "%s over limits.message_mib, which is %d (or a sixteenth of the Java heap); send fewer rows"
                .formatted(what, mostMebibytes));
      }
    }

    /** Throws if other calls leave no room. */
    void grow(long more) {
      synchronized (Budget.this) {
        if (closed) {
          throw new UdfException(Fault.CANCELLED, "the call was cancelled");
        }
        if (held + more > LARGEST_CALLS_AT_ONCE * mostBytes) {
          // At once, so that the other calls can finish.
          close();
          throw new UdfException(
              Fault.OVERLOAD, "HTTP calls in progress hold twice limits.message_mib; try again");
        }
        held += more;
        bytes += more;
      }
    }

    @Override
    public void close() {
      synchronized (Budget.this) {
        held -= bytes;
        bytes = 0;
        closed = true;
      }
    }
  }
}
