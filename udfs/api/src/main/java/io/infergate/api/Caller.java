package io.infergate.api;

import java.util.concurrent.Callable;

/**
 * Whoever waits for the work on this thread: one Flight exchange or one SQL statement. Models take
 * turns among callers and drop work that nobody waits for. A long loop can do the same.
 */
public final class Caller {
  private static final ThreadLocal<Caller> CURRENT = new ThreadLocal<>();

  private volatile boolean left;

  /** The caller of the running function. Outside one, a new caller who never leaves. */
  public static Caller current() {
    Caller caller = CURRENT.get();
    return caller == null ? new Caller() : caller;
  }

  /** Runs {@code work} with this as the {@link #current} caller. */
  public <T> T run(Callable<T> work) throws Exception {
    Caller outer = CURRENT.get();
    CURRENT.set(this);
    try {
      return work.call();
    } finally {
      CURRENT.set(outer);
    }
  }

  /** Says that no more results will be read. */
  public void leave() {
    left = true;
  }

  public boolean hasLeft() {
    return left;
  }
}
