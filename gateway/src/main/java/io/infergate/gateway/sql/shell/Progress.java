package io.infergate.gateway.sql.shell;

import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/** A bar with the rows done and their rate, while one slow statement runs. */
final class Progress implements AutoCloseable {
  private static final long QUIET_MILLIS = 1000;
  private static final long REDRAW_MILLIS = 200;
  private static final int BAR_WIDTH = 20;
  private static final String MARK = "━━━━";

  private final Console console;
  private final LongSupplier rows;
  private final long start = System.nanoTime();
  private final CountDownLatch done = new CountDownLatch(1);

  Progress(Console console, LongSupplier rows, BooleanSupplier isWatched) {
    this.console = console;
    this.rows = rows;
    Thread painter = new Thread(() -> paint(isWatched), "infergate-progress");
    painter.setDaemon(true);
    painter.start();
  }

  double seconds() {
    return (System.nanoTime() - start) / 1e9;
  }

  @Override
  public synchronized void close() {
    done.countDown();
    console.clearStatus();
  }

  private void paint(BooleanSupplier isWatched) {
    try {
      if (!done.await(QUIET_MILLIS, TimeUnit.MILLISECONDS) && isWatched.getAsBoolean()) {
        for (int frame = 0; !done.await(REDRAW_MILLIS, TimeUnit.MILLISECONDS); frame++) {
          draw(frame);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** How many rows will reach the functions is not known, so the mark goes to and fro. */
  private synchronized void draw(int frame) {
    int room = BAR_WIDTH - MARK.length();
    int before = room - Math.abs(frame % (2 * room) - room);
    String bar = "─".repeat(before) + MARK + "─".repeat(room - before);
    long count = rows.getAsLong();
    if (done.getCount() > 0) {
      console.showStatus(
          String.format(
              Locale.ROOT,
              "%s  %,d rows  %,.1f/s  %.0f s",
              bar,
              count,
              count / seconds(),
              seconds()));
    }
  }
}
