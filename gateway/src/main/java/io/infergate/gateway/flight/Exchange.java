package io.infergate.gateway.flight;

import static java.util.Objects.requireNonNull;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.call.Call;
import io.infergate.gateway.call.CallPath;
import io.infergate.gateway.flight.Handlers.Handler;
import io.infergate.gateway.flight.dialect.Dialect.Shape;
import io.infergate.gateway.flight.ipc.FlightData;
import io.infergate.gateway.flight.ipc.IpcDecoder;
import io.infergate.gateway.function.UnboxedBody;
import io.infergate.gateway.grpc.GrpcCall;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * One DoExchange, in any dialect: reads batches, keeps a window of their rows at work, and sends
 * the results in order.
 *
 * <p>Every method but {@link #start} runs on the output's executor, one at a time, so the state
 * needs no lock. Nothing is read while the window is full, which is what pushes back on the client.
 */
final class Exchange {
  private static final int SLICE_ROWS = 65_536;
  private static final long SLICE_BYTES = 8 << 20;

  private record Opened(Call call, Reply reply) {}

  private final Handlers handlers;
  private final CallPath callPath;
  private final Output output;
  private final GrpcCall wire;
  private final Window window;
  private final IpcDecoder input;
  private final Queue<ArrowBuf> answering = new ArrayDeque<>();
  private @Nullable ArrowBuf current;
  private @Nullable Opened opened;
  private CompletableFuture<Void> sent = CompletableFuture.completedFuture(null);
  private int nextRow;
  private long bytesPerRow;
  private boolean reading;

  Exchange(Handlers handlers, CallPath callPath, Output output, Window window) {
    this.handlers = handlers;
    this.callPath = callPath;
    this.output = output;
    this.wire = output.wire();
    this.window = window;
    this.input = new IpcDecoder(output.allocator());
  }

  void start() {
    // RisingWave waits 5 seconds for headers, and Databend words later errors better.
    wire.sendHeaders();
    after(wire.ended(), unused -> release());
    after(sent, unused -> advance());
  }

  private void advance() {
    while (!reading && !wire.caller().hasLeft() && window.hasRoom()) {
      if (opened != null && nextRow < input.rows()) {
        startSlice(opened.reply());
      } else {
        reading = true;
        after(wire.read(), this::onMessage);
      }
    }
  }

  /** One message may hold millions of rows, so it goes to work a slice at a time. */
  private void startSlice(Reply reply) {
    int wanted =
        (int) Math.min(input.rows() - nextRow, Math.min(SLICE_ROWS, SLICE_BYTES / bytesPerRow + 1));
    int count = window.enter(wanted, bytesPerRow);
    if (count == 0) {
      return;
    }
    long bytes = count * bytesPerRow;
    sent = reply.answer(input.vectors(), nextRow, count, sent);
    after(
        sent,
        unused -> {
          window.leave(count, bytes);
          advance();
        });
    nextRow += count;
    if (nextRow == input.rows()) {
      input.clear();
      // Its rows are copies now, but its room stands for them until they are answered.
      answering.add(requireNonNull(current));
      current = null;
      after(sent, unused -> Optional.ofNullable(answering.poll()).ifPresent(ArrowBuf::close));
    }
  }

  private void onMessage(Optional<ArrowBuf> next) {
    if (next.isEmpty()) {
      Reply reply = opened().reply();
      after(
          sent.thenComposeAsync(unused -> reply.finish(), output.executor()),
          unused -> wire.end(null));
      return;
    }
    try (ArrowBuf message = next.get()) {
      if (!wire.caller().hasLeft()) {
        load(FlightData.parse(message));
        if (input.rows() > 0) {
          message.getReferenceManager().retain();
          current = message;
        }
      }
    }
    reading = false;
    advance();
  }

  private void load(FlightData data) {
    if (opened == null && data.descriptor() != null) {
      opened = open(handlers.resolve(data.descriptor()));
      sent = opened.reply().begin();
    }
    Call call = opened().call();
    if (data.header().hasRemaining()) {
      input.read(data);
      if (input.rows() == 0) {
        call.check(input.vectors());
      }
      nextRow = 0;
      bytesPerRow = data.body().capacity() / Math.max(1, input.rows()) + 1;
    }
  }

  private Opened open(Handler handler) {
    if (handler.form().function().body() instanceof UnboxedBody) {
      window.exemptFromServerLimit();
    }
    Shape shape = handler.dialect().shape(handler.form());
    List<Field> results = handler.dialect().results(handler.form());
    Call call =
        shape == Shape.COLUMN || shape == Shape.TABLE
            ? callPath.open(handler.form(), wire.caller())
            : callPath.openReporting(handler.form(), wire.caller());
    return new Opened(
        call,
        shape == Shape.TABLE
            ? new TableReply(call, output, results)
            : new ColumnReply(call, output, shape, results));
  }

  private Opened opened() {
    if (opened == null) {
      throw new UdfException(
          Fault.BAD_REQUEST, "an exchange must start with a descriptor that names the function");
    }
    return opened;
  }

  private void release() {
    input.close();
    Optional.ofNullable(current).ifPresent(ArrowBuf::close);
    answering.forEach(ArrowBuf::close);
    answering.clear();
    window.close();
    current = null;
    if (opened != null) {
      opened.call().close();
    }
  }

  /** Runs a step when a future completes. A failure of either ends the exchange. */
  private <T> void after(CompletableFuture<T> future, Consumer<T> step) {
    var unused =
        future
            .thenAcceptAsync(step, output.executor())
            .whenComplete(
                (done, failure) -> {
                  if (failure != null) {
                    wire.end(failure);
                    wire.caller().leave();
                  }
                });
  }
}
