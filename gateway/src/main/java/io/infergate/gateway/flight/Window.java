package io.infergate.gateway.flight;

import io.infergate.gateway.limit.RowsAtWork;

/**
 * The rows of one exchange that are at work and not yet sent. It is wide enough to keep the models
 * busy. When the server as a whole has too many at work it narrows, but never closes, so that
 * exchanges cannot starve one another.
 */
final class Window {
  private static final long MOST_BYTES = 16 << 20;
  private static final int MOST_ROWS = 4 * 65_536;
  private static final int MOST_SLICES = 256;

  private RowsAtWork server;
  private long bytes;
  private int rows;
  private int slices;
  private boolean closed;

  Window(RowsAtWork server) {
    this.server = server;
  }

  /** For rows that cost no more than their bytes. Call it before any enter. */
  void exemptFromServerLimit() {
    server = new RowsAtWork(Integer.MAX_VALUE);
  }

  boolean hasRoom() {
    return bytes < MOST_BYTES && rows < MOST_ROWS && slices < MOST_SLICES && server.room(rows) > 0;
  }

  /** Lets in a slice of up to this many rows, and says how many: none, if others were faster. */
  int enter(int wanted, long bytesPerRow) {
    int count = server.take(rows, wanted);
    slices += Integer.signum(count);
    rows += count;
    bytes += count * bytesPerRow;
    return count;
  }

  void leave(int count, long sliceBytes) {
    if (!closed) {
      slices--;
      rows -= count;
      bytes -= sliceBytes;
      server.release(count);
    }
  }

  void close() {
    leave(rows, bytes);
    closed = true;
  }
}
