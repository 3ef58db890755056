package io.infergate.gateway.sql.bridge;

import io.infergate.gateway.call.RowPages;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Lets DuckDB read endless rows from one input row, a page at a time.
 *
 * <p>The C API has no lateral table functions, and a scalar function is called once per chunk. So
 * each input row is unnested into <em>slots</em>, enough to fill many chunks, and each chunk of
 * slots is one more chance to give a page. Levels of slots multiply: a slot is fanned out only
 * while its stream lasts, so a short stream costs little. A slot holds its cursor's number, negated
 * in the very last slot, which takes all that is left so that no row is ever lost.
 *
 * <p>A chunk's slots stay on the thread that opened them, in order, so a batch needs no lock.
 */
public final class Streams {
  /** How often a plan must apply {@link Internal#FAN_OUT}: room for a million pages. */
  public static final int LEVELS = 4;

  static final int CHUNK_ROWS = 2048;
  private static final int CHUNKS_PER_LEVEL = 32;
  private static final int PAGES_AHEAD = 16;

  /** After this, a slow stream's rows move on, so that it makes more while they are being used. */
  private static final long GATHERING_NANOS = 200_000_000;

  private final Execution execution;
  private final Map<Long, Cursor> cursors = new ConcurrentHashMap<>();
  private final AtomicLong lastCursor = new AtomicLong();

  Streams(Execution execution) {
    this.execution = execution;
  }

  /** The first slots of each of a batch's input rows. */
  List<List<Long>> open(RowPages pages, int inputRows) {
    Batch batch = new Batch(pages);
    batch.readAhead(inputRows - 1);
    List<List<Long>> slots = new ArrayList<>();
    for (int row = 0; row < inputRows; row++) {
      long number = lastCursor.incrementAndGet();
      Cursor cursor = new Cursor(batch, row);
      cursors.put(number, cursor);
      slots.add(slots(-number, cursor.isRead() ? 1 : CHUNK_ROWS));
    }
    return slots;
  }

  List<Long> fanOut(long slot) {
    Cursor cursor = cursors.get(Math.abs(slot));
    if (cursor == null) {
      return List.of();
    }
    cursor.batch.readAhead(cursor.row);
    return slots(slot, cursor.isRead() ? 1 : CHUNKS_PER_LEVEL * CHUNK_ROWS);
  }

  List<@Nullable Object> page(long slot, boolean padded) {
    Cursor cursor = cursors.get(Math.abs(slot));
    if (cursor == null) {
      return List.of();
    }
    List<@Nullable Object> rows = new ArrayList<>();
    do {
      cursor.batch.readAhead(cursor.row);
      rows.addAll(cursor.batch.take(cursor.row));
    } while (slot < 0 && !cursor.isRead());
    cursor.gaveRows |= !rows.isEmpty();
    if (cursor.isRead()) {
      cursors.remove(Math.abs(slot));
      if (padded && !cursor.gaveRows) {
        rows.add(null);
      }
    }
    return rows;
  }

  private static List<Long> slots(long parent, int count) {
    List<Long> slots = new ArrayList<>(Collections.nCopies(count, Math.abs(parent)));
    slots.set(count - 1, parent);
    return slots;
  }

  private static final class Cursor {
    final Batch batch;
    final int row;
    boolean gaveRows;

    Cursor(Batch batch, int row) {
      this.batch = batch;
      this.row = row;
    }

    boolean isRead() {
      return row < batch.reading;
    }
  }

  /** The output of some input rows, which can be read only in order. */
  private final class Batch {
    private final RowPages pages;
    private final Map<Long, List<@Nullable Object>> waiting = new HashMap<>();
    private long reading;

    Batch(RowPages pages) {
      this.pages = pages;
    }

    /** Reads on towards the end of a row, unless what was read before is still waiting. */
    void readAhead(int row) {
      int allowed = waiting.isEmpty() ? PAGES_AHEAD : 0;
      long firstPageAt = 0;
      for (int i = 0; i < allowed && reading <= row; i++) {
        read();
        firstPageAt = i == 0 ? System.nanoTime() : firstPageAt;
        if (System.nanoTime() - firstPageAt > GATHERING_NANOS) {
          return;
        }
      }
    }

    List<@Nullable Object> take(int row) {
      while (reading < row) {
        read();
      }
      List<@Nullable Object> rows = waiting.remove((long) row);
      return rows == null ? List.of() : rows;
    }

    private void read() {
      RowPages.Page page = execution.await(pages.next(CHUNK_ROWS));
      reading = Long.MAX_VALUE;
      for (int i = 0; i < page.size(); i++) {
        reading = page.inputRows().get(i) - pages.firstRow();
        waiting.computeIfAbsent(reading, unused -> new ArrayList<>()).add(page.values().get(i));
      }
    }
  }
}
