package io.infergate.gateway.flight;

import com.google.common.base.Throwables;
import io.infergate.api.Caller;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.arrow.ArrowTypes;
import io.infergate.gateway.arrow.ColumnReader;
import io.infergate.gateway.arrow.ColumnWriter;
import io.infergate.gateway.function.Lane;
import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.SqlType.Scalar;
import io.infergate.gateway.type.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.arrow.flight.FlightClient.ClientStreamListener;
import org.apache.arrow.flight.FlightClient.ExchangeReaderWriter;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightRuntimeException;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** One DoExchange with another gateway, in its own dialect. Its methods block. */
final class RemoteExchange {
  private static final long MESSAGE_BYTES = 2 << 20;
  private static final long WATCH_MILLIS = 200;

  /** How the server names the function and row, which the local call path does again. */
  private static final Pattern PREAMBLE = Pattern.compile("\\w+ failed( on row \\d+)?: ");

  private final Function<FlightDescriptor, ExchangeReaderWriter> connect;
  private final String handler;
  private final List<SqlType> types;
  private final BufferAllocator allocator;
  private final Caller caller;
  private @Nullable FlightStream reader;
  private CompletableFuture<Void> sending = CompletableFuture.completedFuture(null);
  private volatile boolean closed;

  RemoteExchange(
      Function<FlightDescriptor, ExchangeReaderWriter> connect,
      String handler,
      List<SqlType> types,
      BufferAllocator allocator,
      Caller caller) {
    this.connect = connect;
    this.handler = handler;
    this.types = types;
    this.allocator = allocator;
    this.caller = caller;
  }

  /** An outcome per row: its value, or its failure. */
  List<@Nullable Object> column(List<List<@Nullable Object>> arguments, int rows, SqlType type) {
    List<@Nullable Object> outcomes = new ArrayList<>(rows);
    try {
      FlightStream results = open(arguments, rows);
      while (next(results)) {
        @Nullable Object[] values = read(results, 0, type);
        @Nullable Object[] errors = read(results, 1, Scalar.VARCHAR);
        for (int row = 0; row < values.length; row++) {
          outcomes.add(
              errors[row] instanceof String cause
                  ? new UdfException(Fault.FUNCTION, cause)
                  : values[row]);
        }
      }
      return outcomes;
    } finally {
      close();
    }
  }

  /** One input row's results. The exchange starts when the first is asked for. */
  Stream<@Nullable Object> stream(@Nullable Object[] row, SqlType type) {
    List<List<@Nullable Object>> arguments =
        Arrays.stream(row).map(Collections::singletonList).toList();
    Spliterator<@Nullable Object> rows =
        new Spliterators.AbstractSpliterator<>(Long.MAX_VALUE, Spliterator.ORDERED) {
          private @Nullable FlightStream results;
          private Iterator<@Nullable Object> batch = Collections.emptyIterator();

          @Override
          public boolean tryAdvance(Consumer<? super @Nullable Object> action) {
            synchronized (RemoteExchange.this) {
              results = results == null ? open(arguments, 1) : results;
              while (!batch.hasNext()) {
                if (!next(results)) {
                  return false;
                }
                batch = Arrays.asList(read(results, 1, type)).iterator();
              }
            }
            action.accept(batch.next());
            return true;
          }
        };
    return StreamSupport.stream(rows, false).onClose(this::close);
  }

  static String reason(Exception failure) {
    String cause = Throwables.getRootCause(failure).getMessage();
    return cause == null ? failure.toString() : cause;
  }

  private FlightStream open(List<List<@Nullable Object>> arguments, int rows) {
    ExchangeReaderWriter exchange = connect.apply(FlightDescriptor.path(handler));
    FlightStream results = exchange.getReader();
    reader = results;
    // The server stops reading while its answers go unread, so the two need a thread each.
    sending =
        CompletableFuture.runAsync(() -> send(exchange.getWriter(), arguments, rows), Lane.THREADS);
    watch(results);
    return results;
  }

  private void watch(FlightStream results) {
    if (closed) {
      return;
    }
    if (caller.hasLeft()) {
      results.cancel("the query was cancelled", null);
    } else {
      CompletableFuture.delayedExecutor(WATCH_MILLIS, TimeUnit.MILLISECONDS, Lane.THREADS)
          .execute(() -> watch(results));
    }
  }

  private void send(ClientStreamListener writer, List<List<@Nullable Object>> arguments, int rows) {
    Schema schema =
        new Schema(
            IntStream.range(0, arguments.size())
                .mapToObj(i -> new ArrowTypes().field("arg" + i, types.get(i), true))
                .toList());
    try (VectorSchemaRoot root = VectorSchemaRoot.create(schema, allocator)) {
      writer.start(root);
      int start = 0;
      while (start < rows && !closed) {
        int from = start;
        for (long bytes = 0; start < rows && bytes < MESSAGE_BYTES; start++) {
          for (List<@Nullable Object> column : arguments) {
            bytes += Values.weight(column.get(start));
          }
        }
        for (int i = 0; i < arguments.size(); i++) {
          List<@Nullable Object> column = arguments.get(i);
          new ColumnWriter(types.get(i), root.getVector(i))
              .write(start - from, row -> column.get(from + row));
        }
        root.setRowCount(start - from);
        // Left to wait for the server by itself, the writer would spin.
        while (!writer.isReady() && !closed) {
          LockSupport.parkNanos(1_000_000);
        }
        writer.putNext();
      }
      writer.completed();
    } catch (RuntimeException e) {
      writer.error(e);
    }
  }

  private boolean next(FlightStream results) {
    try {
      return results.next();
    } catch (FlightRuntimeException e) {
      String reason = reason(e);
      Matcher preamble = PREAMBLE.matcher(reason);
      if (caller.hasLeft()) {
        throw new UdfException(Fault.CANCELLED, "the call was cancelled", e);
      }
      if (!preamble.lookingAt()) {
        throw new UdfException(Fault.OVERLOAD, "the server did not answer: " + reason, e);
      }
      boolean ofRow = preamble.group(1) != null;
      throw new UdfException(
          ofRow ? Fault.FUNCTION : Fault.INTERNAL, reason.substring(preamble.end()), e);
    }
  }

  private @Nullable Object[] read(FlightStream results, int column, SqlType type) {
    VectorSchemaRoot root = results.getRoot();
    return new ColumnReader("the server's result", type, root.getVector(column))
        .read(0, root.getRowCount());
  }

  private void close() {
    closed = true;
    FlightStream results = reader;
    if (results == null) {
      return;
    }
    results.cancel("no more rows are needed", null);
    synchronized (this) {
      try {
        results.close();
      } catch (Exception alreadyReported) {
        // Closing reads on to the stream's failure, which next() has thrown or nobody wants.
      }
    }
    sending.exceptionally(failure -> null).join();
  }
}
