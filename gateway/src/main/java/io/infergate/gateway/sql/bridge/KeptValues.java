package io.infergate.gateway.sql.bridge;

import io.infergate.api.UdfException;
import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.Values;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A statement's results and prepared arguments, by key, so that a join carries eight bytes for
 * each. Whoever first claims a key computes its value, and other threads wait for it. A failure is
 * kept like a value, and counts only against the pairs that use it.
 *
 * <p>Keys come in runs, so they index arrays. A slot is empty, then a future, then the outcome.
 */
final class KeptValues implements AutoCloseable {
  private static final int BLOCK_BITS = 12;
  private static final Object NULL = new Object();

  private record Spilled(Supplier<@Nullable Object[]> page, int index) {}

  private final Map<Long, AtomicReferenceArray<Object>> blocks = new ConcurrentHashMap<>();
  private final AtomicLong roomLeft;
  private final SpillFile spill = new SpillFile();

  KeptValues(long residentBytes) {
    this.roomLeft = new AtomicLong(residentBytes);
  }

  boolean isClaimed(long key) {
    return block(key).get(index(key)) != null;
  }

  /** Whether the caller is the first. It must then {@link #put} the value or fail the statement. */
  boolean claim(long key) {
    return block(key).compareAndSet(index(key), null, new CompletableFuture<>());
  }

  /** Stores outcomes, each a value of this type or a {@link UdfException}. */
  void put(long[] keys, SqlType type, @Nullable Object[] outcomes) {
    long weight = Values.weight(Arrays.asList(outcomes));
    var page = roomLeft.addAndGet(-weight) < 0 ? spill.write(type, outcomes) : null;
    for (int i = 0; i < keys.length; i++) {
      Object outcome = outcomes[i] == null ? NULL : outcomes[i];
      if (page != null && outcome != NULL && !(outcome instanceof UdfException)) {
        outcome = new Spilled(page, i);
      }
      Object claim = block(keys[i]).getAndSet(index(keys[i]), outcome);
      ((CompletableFuture<?>) claim).complete(null);
    }
  }

  /** Replaces each key with its outcome. A NULL key stays NULL. */
  void resolve(@Nullable Object[] keys, Execution execution) {
    for (int i = 0; i < keys.length; i++) {
      if (keys[i] instanceof Long key) {
        Object kept = block(key).get(index(key));
        if (kept instanceof CompletableFuture<?> claim) {
          execution.await(claim);
          kept = block(key).get(index(key));
        }
        keys[i] =
            kept instanceof Spilled far
                ? far.page().get()[far.index()]
                : kept == NULL ? null : kept;
      }
    }
  }

  @Override
  public void close() {
    spill.close();
  }

  private AtomicReferenceArray<Object> block(long key) {
    return blocks.computeIfAbsent(
        key >> BLOCK_BITS, unused -> new AtomicReferenceArray<>(1 << BLOCK_BITS));
  }

  private static int index(long key) {
    return (int) key & ((1 << BLOCK_BITS) - 1);
  }
}
