package io.infergate.api;

import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Whoever waits for the work on this thread: one Flight exchange or one SQL statement. Models take
 * turns among callers and drop work that nobody waits for. A long loop can do the same.
 */
public final class Caller {
  private static final ThreadLocal<Caller> CURRENT = new ThreadLocal<>();
  private static final String PROCESS = Long.toHexString(System.nanoTime()) + "-";
  private static final AtomicLong COUNT = new AtomicLong();

  private final String query;
  private volatile boolean left;

  /** A caller that is a query of its own. */
  public Caller() {
    this(PROCESS + COUNT.incrementAndGet());
  }

  /** One of the callers of a query that its engine has named. */
  public Caller(String query) {
    this.query = query;
  }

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

  /** The same for all callers that serve one query. */
  public String query() {
    return query;
  }

  /** Says that no more results will be read. */
  public void leave() {
    left = true;
  }

  public boolean hasLeft() {
    return left;
  }
}
