package io.infergate.gateway.numaflow;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.protobuf.ByteString;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.call.CallPath;
import io.infergate.gateway.config.Config.Numaflow.Mode;
import io.infergate.gateway.function.Lane;
import io.infergate.gateway.function.Result.Cardinality;
import io.infergate.gateway.grpc.GrpcCall;
import io.infergate.gateway.grpc.GrpcStatus;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;

/**
 * One MapFn stream: a handshake, then a window of messages at work.
 *
 * <p>Its state belongs to its event loop. A message is in the window until the client has taken its
 * last response, and nothing is read while the window is full, which is what pushes back.
 */
final class MapStream {
  private static final int MOST_MESSAGES = 1024;

  /** Each holds an open stream and, outside stream mode, its rows so far. */
  private static final int MOST_STREAMING_MESSAGES = 16;

  private static final long MOST_BYTES = 64 << 20;

  private final Context context = Vertx.currentContext();
  private final Executor eventLoop = task -> context.runOnContext(unused -> task.run());
  private final GrpcCall wire;
  private final Answer.Shared shared;
  private final int mostMessages;
  private int messages;
  private long bytes;
  private boolean reading;
  private boolean greeted;
  private boolean insideBatch;
  private boolean owesEndOfBatch;
  private boolean inputEnded;
  private boolean stopping;
  private boolean ended;

  /** Takes over a call, on its event loop. */
  MapStream(GrpcCall wire, Mapping mapping, CallPath callPath, MessageCounts counts) {
    this.wire = wire;
    Executor sequence = MoreExecutors.newSequentialExecutor(Lane.THREADS);
    Calls calls = new Calls(mapping.form(), callPath, wire.caller(), sequence);
    this.shared = new Answer.Shared(mapping, counts, calls, new Outbox(wire, eventLoop), sequence);
    boolean streaming = mapping.form().function().result().cardinality() == Cardinality.STREAM;
    this.mostMessages = streaming ? MOST_STREAMING_MESSAGES : MOST_MESSAGES;
  }

  void start() {
    var unused = wire.ended().thenRun(shared.calls()::abandon);
    wire.sendHeaders();
    advance();
  }

  /** Answers what has been read, and the rest of an open batch, then ends. From any thread. */
  void stop() {
    eventLoop.execute(
        () -> {
          stopping = true;
          advance();
        });
  }

  private void advance() {
    if (hasEnded()) {
      return;
    }
    if (owesEndOfBatch) {
      if (messages == 0) {
        owesEndOfBatch = false;
        insideBatch = false;
        enter(0, shared.outbox().send(Wire.field(Wire.STATUS, Wire.TRUE)));
      }
    } else if (inputEnded || (stopping && !insideBatch)) {
      if (messages == 0) {
        end();
      }
    } else if (!reading && messages < mostMessages && bytes < MOST_BYTES) {
      reading = true;
      after(wire.read(), this::onMessage);
    }
  }

  private boolean hasEnded() {
    return ended || wire.caller().hasLeft();
  }

  private void end() {
    ended = true;
    if (inputEnded) {
      wire.end(null);
    } else {
      wire.end(GrpcStatus.UNAVAILABLE, "the gateway is shutting down");
    }
  }

  private void onMessage(Optional<ArrowBuf> next) {
    reading = false;
    inputEnded = next.isEmpty();
    if (next.isPresent()) {
      try (ArrowBuf message = next.get()) {
        accept(MapRequest.parse(ByteString.copyFrom(message.nioBuffer())), message.writerIndex());
      }
    }
    advance();
  }

  private void accept(MapRequest request, long size) {
    if (greeted == (request.kind() == MapRequest.Kind.HANDSHAKE)) {
      throw new UdfException(Fault.BAD_REQUEST, "a stream must start with its one handshake");
    }
    Mode mode = shared.mapping().mode();
    switch (request.kind()) {
      case HANDSHAKE -> {
        greeted = true;
        enter(0, shared.outbox().send(Wire.field(Wire.HANDSHAKE, Wire.TRUE)));
      }
      case MESSAGE -> {
        insideBatch = mode == Mode.BATCH;
        enter(size, new Answer(shared, request).start());
      }
      case END_OF_BATCH -> {
        if (mode != Mode.BATCH) {
          throw new UdfException(Fault.BAD_REQUEST, "only --mode batch takes the end of a batch");
        }
        owesEndOfBatch = true;
      }
    }
  }

  private void enter(long size, CompletableFuture<Void> answered) {
    messages++;
    bytes += size;
    after(
        answered,
        unused -> {
          messages--;
          bytes -= size;
          advance();
        });
  }

  /** Runs a step when a future completes. A failure of either ends the stream. */
  private <T> void after(CompletableFuture<T> future, Consumer<T> step) {
    var unused = future.thenAcceptAsync(step, eventLoop).exceptionallyAsync(this::fail, eventLoop);
  }

  private @Nullable Void fail(Throwable failure) {
    if (!hasEnded()) {
      ended = true;
      wire.end(failure);
    }
    return null;
  }
}
