package io.infergate.gateway.limit;

/**
 * The rows that all calls have started and not yet answered, which bounds every queue behind them.
 * A short row costs far more than its bytes, in its place in a queue and in its result.
 */
public final class RowsAtWork {
  /** What a call may have at work however busy the server is, so that none starves. */
  public static final int ASSURED = 256;

  private final int most;
  private long taken;

  public RowsAtWork(int most) {
    this.most = most;
  }

  /** How many more a call that holds some could take now. */
  public synchronized long room(int held) {
    return Math.max(0, Math.max(most - taken, ASSURED - held));
  }

  /** Takes as many of the wanted rows as there is room for. */
  public synchronized int take(int held, int wanted) {
    int granted = (int) Math.min(wanted, room(held));
    taken += granted;
    return granted;
  }

  public synchronized void release(int rows) {
    taken -= rows;
  }

  public synchronized boolean isFull() {
    return taken >= most;
  }

  public synchronized long count() {
    return taken;
  }
}
