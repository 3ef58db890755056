package io.infergate.gateway.call;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.arrow.ColumnWriter;
import io.infergate.gateway.function.Lane;
import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/**
 * One batch's output rows, in input order, read only as pages are asked for. Ask for a page after
 * the one before has arrived.
 */
public final class RowPages {
  private static final long PAGE_BYTES = 1 << 20;

  /** A slow stream's first rows go out early, which also keeps a page within a timeout. */
  private static final long PAGE_NANOS = 20_000_000;

  private final Call call;
  private final OpenStreams streams;
  private final long firstRow;
  private final @Nullable Object[] outcomes;
  private int row = -1;
  private Iterator<?> rest = Collections.emptyIterator();

  RowPages(Call call, OpenStreams streams, long firstRow, @Nullable Object[] outcomes) {
    this.call = call;
    this.streams = streams;
    this.firstRow = firstRow;
    this.outcomes = outcomes;
  }

  /**
   * Some output rows.
   *
   * @param inputRows for each, its input row, counted from 0 across all of the call's batches
   */
  public record Page(SqlType type, List<Long> inputRows, List<@Nullable Object> values) {
    public int size() {
      return values.size();
    }

    /** Fills an empty vector of the rows' type. */
    public void write(FieldVector target) {
      new ColumnWriter(type, target).write(size(), values::get);
    }
  }

  /** The number that {@link Page#inputRows} gives the batch's first input row. */
  public long firstRow() {
    return firstRow;
  }

  /** Up to {@code mostRows} more rows. Only after the last is a page empty. */
  public CompletableFuture<Page> next(int mostRows) {
    return call.form()
        .function()
        .traits()
        .lane()
        .run(call.caller(), () -> CompletableFuture.completedFuture(read(mostRows)))
        .exceptionally(
            failure -> {
              throw call.describe(firstRow + row, UdfException.from(failure, Fault.FUNCTION));
            });
  }

  /** Gives {@code sink} each page, none of them empty, and awaits it before reading the next. */
  public CompletableFuture<Void> forEach(
      int mostRows, Function<Page, CompletableFuture<Void>> sink) {
    CompletableFuture<Void> done = new CompletableFuture<>();
    feed(mostRows, sink, done);
    return done;
  }

  /** Completes {@code done} instead of returning a chain, which would grow with the stream. */
  private void feed(
      int mostRows, Function<Page, CompletableFuture<Void>> sink, CompletableFuture<Void> done) {
    var unused =
        next(mostRows)
            .thenComposeAsync(
                page ->
                    page.size() == 0
                        ? CompletableFuture.completedFuture(false)
                        : sink.apply(page).thenApply(taken -> true),
                Lane.THREADS)
            .whenComplete(
                (more, failure) -> {
                  if (failure != null) {
                    done.completeExceptionally(failure);
                  } else if (more) {
                    feed(mostRows, sink, done);
                  } else {
                    done.complete(null);
                  }
                });
  }

  private Page read(int mostRows) {
    Page page =
        new Page(call.form().function().result().type(), new ArrayList<>(), new ArrayList<>());
    long start = System.nanoTime();
    long bytes = 0;
    while (advance()) {
      Object value = rest.next();
      page.inputRows().add(firstRow + row);
      page.values().add(value);
      bytes += Values.weight(value);
      if (page.size() == mostRows
          || bytes >= PAGE_BYTES
          || System.nanoTime() - start > PAGE_NANOS) {
        break;
      }
    }
    return page;
  }

  private boolean advance() {
    while (!rest.hasNext()) {
      if (row >= 0 && row < outcomes.length) {
        if (outcomes[row] instanceof Stream<?> finished) {
          streams.close(finished);
        }
        outcomes[row] = null;
      }
      rest = Collections.emptyIterator();
      if (row + 1 == outcomes.length) {
        return false;
      }
      Object outcome = outcomes[++row];
      if (outcome instanceof Stream<?> stream) {
        rest = stream.iterator();
      } else if (outcome instanceof List<?> list) {
        rest = list.iterator();
      } else if (outcome instanceof UdfException failure) {
        throw failure;
      }
    }
    return true;
  }
}
