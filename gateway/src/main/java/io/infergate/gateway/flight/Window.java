package io.infergate.gateway.flight;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The rows of one exchange that are at work and not yet sent. It is wide enough to keep the models
 * busy. When the server as a whole holds too much, it narrows to one slice, never to none, so that
 * exchanges cannot starve one another.
 */
final class Window {
  private static final long MOST_BYTES = 16 << 20;
  private static final int MOST_ROWS = 4 * 65_536;
  private static final int MOST_SLICES = 256;
  private static final long MOST_SERVER_BYTES = 256 << 20;

  private final AtomicLong serverBytes;
  private long bytes;
  private int rows;
  private int slices;
  private boolean closed;

  Window(AtomicLong serverBytes) {
    this.serverBytes = serverBytes;
  }

  boolean hasRoom() {
    return slices == 0
        || (bytes < MOST_BYTES
            && rows < MOST_ROWS
            && slices < MOST_SLICES
            && serverBytes.get() < MOST_SERVER_BYTES);
  }

  void enter(int sliceRows, long sliceBytes) {
    change(1, sliceRows, sliceBytes);
  }

  void leave(int sliceRows, long sliceBytes) {
    change(-1, -sliceRows, -sliceBytes);
  }

  void close() {
    change(-slices, -rows, -bytes);
    closed = true;
  }

  private void change(int moreSlices, int moreRows, long moreBytes) {
    if (!closed) {
      slices += moreSlices;
      rows += moreRows;
      bytes += moreBytes;
      serverBytes.addAndGet(moreBytes);
    }
  }
}
