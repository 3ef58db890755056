package io.infergate.gateway.limit;

import io.infergate.gateway.config.Config;

/** All that one server's callers may hold together, whichever protocol they speak. */
public record Budget(OpenCalls calls, MessageMemory memory, RowsAtWork rows) {
  /** Parsing JSON makes about seven copies of a body's longest string. */
  public static final long MOST_BYTES_FOR_HEAP = Runtime.getRuntime().maxMemory() / 8;

  public static Budget of(Config.Limits limits) {
    return new Budget(
        new OpenCalls(limits.calls()),
        new MessageMemory(Math.min((long) limits.inFlightMib() << 20, MOST_BYTES_FOR_HEAP)),
        new RowsAtWork(limits.rows()));
  }
}
