package io.infergate.gateway.limit;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.memory.rounding.SegmentRoundingPolicy;

/**
 * The memory that all calls' messages share. A gRPC call waits for room before it reads one. An
 * HTTP call, whose size may not be known, takes room as it grows, or is refused.
 *
 * <p>That cannot deadlock: a message gets all of its room at once, no call needs a later message to
 * let go of an earlier one, and what grows never waits.
 */
public final class MessageMemory {
  /** Small messages pass the queue, so that a one-row call does not wait behind a large query. */
  private static final long SMALL_BYTES = 1 << 20;

  /** Engines cut their batches below this, and those are not worth a change of thread. */
  private static final long USUAL_BYTES = 4 << 20;

  /**
   * Allocates all the others. malloc keeps what is freed for the thread that allocated it, so each
   * further thread would keep large blocks of its own.
   */
  private static final Executor USHER =
      Executors.newSingleThreadExecutor(
          new ThreadFactoryBuilder().setNameFormat("infergate-memory").setDaemon(true).build());

  private record Waiter(long bytes, CompletableFuture<ArrowBuf> room) {}

  private final long mostBytes;
  private final BufferAllocator allocator;
  private final Queue<Waiter> waiting = new ArrayDeque<>();
  private long heapBytes;
  private volatile boolean exhausted;

  public MessageMemory(long mostBytes) {
    this.mostBytes = mostBytes;
    AllocationListener listener =
        new AllocationListener() {
          @Override
          public void onRelease(long size) {
            admitSoon();
          }
        };
    this.allocator = new RootAllocator(listener, Long.MAX_VALUE, new SegmentRoundingPolicy(1024L));
  }

  /** Whatever else is allocated here counts as taken, but never waits. */
  public BufferAllocator allocator() {
    return allocator;
  }

  /** Whether any call is waiting for room. */
  public boolean isExhausted() {
    return exhausted;
  }

  /** A buffer for one message. To stop waiting, close it when it comes. */
  public synchronized CompletableFuture<ArrowBuf> allocate(long bytes) {
    if (bytes <= SMALL_BYTES
        ? fitsWithReserve(bytes)
        : bytes <= USUAL_BYTES && waiting.isEmpty() && fits(bytes)) {
      return CompletableFuture.completedFuture(allocator.buffer(bytes));
    }
    Waiter waiter = new Waiter(bytes, new CompletableFuture<>());
    waiting.add(waiter);
    exhausted = true;
    admitSoon();
    return waiter.room();
  }

  /** Room on the heap for a call that holds some already. False if there is none. */
  public synchronized boolean grow(long held, long more) {
    boolean mayPass = held + more <= SMALL_BYTES;
    long first = waiting.isEmpty() ? 0 : waiting.element().bytes();
    boolean granted =
        takenBytes() == held || (mayPass ? fitsWithReserve(more) : fits(more + first));
    heapBytes += granted ? more : 0;
    return granted;
  }

  /** Gives back what {@link #grow} has granted. */
  public synchronized void release(long held) {
    heapBytes -= held;
    admitSoon();
  }

  public synchronized long takenBytes() {
    return allocator.getAllocatedMemory() + heapBytes;
  }

  /** Takes no lock, since Arrow calls it under one of its own. */
  private void admitSoon() {
    if (exhausted) {
      USHER.execute(this::admit);
    }
  }

  private synchronized void admit() {
    while (!waiting.isEmpty() && fits(waiting.element().bytes())) {
      Waiter next = waiting.remove();
      next.room().complete(allocator.buffer(next.bytes()));
    }
    exhausted = !waiting.isEmpty();
  }

  /** A message that is larger than the whole goes alone. */
  private boolean fits(long bytes) {
    long taken = takenBytes();
    return taken == 0 || taken + bytes <= mostBytes;
  }

  private boolean fitsWithReserve(long bytes) {
    return takenBytes() + bytes - mostBytes <= mostBytes / 8;
  }
}
