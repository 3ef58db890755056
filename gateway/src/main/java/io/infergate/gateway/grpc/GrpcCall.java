package io.infergate.gateway.grpc;

import com.google.protobuf.MessageLite;
import io.infergate.api.Caller;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.call.FailureLog;
import io.infergate.gateway.limit.MessageMemory;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http2.Http2Error;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.internal.buffer.BufferInternal;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One gRPC call on a Vert.x HTTP/2 request, with messages pulled one at a time.
 *
 * <p>It reads at most one message ahead, so HTTP/2's flow control holds the sender back in bytes.
 * Any thread may call it; all state belongs to the request's event loop, on which its futures
 * complete. However the call ends, its {@link #caller} leaves and unread messages are released.
 */
public final class GrpcCall {
  public static final int PREFIX_BYTES = Deframer.PREFIX_BYTES;

  private static final Logger LOG = LoggerFactory.getLogger(GrpcCall.class);
  private static final Pattern QUERY_ID = Pattern.compile("[\\w.:-]{1,128}");

  private final Context context = Vertx.currentContext();
  private final HttpServerRequest request;
  private final HttpServerResponse response;
  private final MessageMemory memory;
  private final Deframer deframer;
  private final Caller caller;
  private final Queue<ArrowBuf> unread = new ArrayDeque<>();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private @Nullable CompletableFuture<Optional<ArrowBuf>> reader;
  private boolean inputEnded;
  private boolean awaitsRoom;
  private boolean paused;
  private int unsent;
  private long lastProgress = System.nanoTime();

  /** Takes over a request, on its event loop. */
  public GrpcCall(HttpServerRequest request, MessageMemory memory, int mostMebibytes) {
    this.memory = memory;
    this.request = request;
    String query = request.getHeader("x-databend-query-id");
    this.caller =
        query != null && QUERY_ID.matcher(query).matches() ? new Caller(query) : new Caller();
    this.response = GrpcReplies.start(request.response());
    this.deframer = new Deframer(mostMebibytes);
    request
        .handler(chunk -> onChunk(((BufferInternal) chunk).getByteBuf()))
        .endHandler(unused -> onInputEnd());
    request.exceptionHandler(failure -> abandon());
    response.exceptionHandler(failure -> abandon()).closeHandler(unused -> abandon());
  }

  public static boolean isGrpc(HttpServerRequest request) {
    String type = request.getHeader("content-type");
    return type != null
        && (type.equals("application/grpc") || type.startsWith("application/grpc+"));
  }

  /** A buffer for an outgoing message of this size, positioned after gRPC's prefix. */
  public static ByteBuffer frame(int size) {
    return prefix(ByteBuffer.allocate(PREFIX_BYTES + size), size);
  }

  static ByteBuffer frame(MessageLite message) {
    return frame(message.getSerializedSize()).put(message.toByteArray());
  }

  /** Starts a message of this size in a buffer, which may hold several for one write. */
  public static ByteBuffer prefix(ByteBuffer frames, int size) {
    return frames.put((byte) 0).putInt(size);
  }

  public Caller caller() {
    return caller;
  }

  /** Completes when either side ends the call. */
  public CompletableFuture<Void> ended() {
    return ended;
  }

  /** The next message, which the reader must close, or empty after the last. */
  public CompletableFuture<Optional<ArrowBuf>> read() {
    CompletableFuture<Optional<ArrowBuf>> next = new CompletableFuture<>();
    context.runOnContext(
        unused -> {
          reader = next;
          deliver();
        });
    return next;
  }

  /** Sends the response's headers now, for clients that give them little time. */
  public void sendHeaders() {
    context.runOnContext(
        unused -> {
          if (!ended.isDone()) {
            response.writeHead();
          }
        });
  }

  public CompletableFuture<Void> write(MessageLite message) {
    return write(frame(message));
  }

  /** Sends a filled {@link #frame}. Completes once the client has had room for it. */
  public CompletableFuture<Void> write(ByteBuffer frame) {
    CompletableFuture<Void> written = new CompletableFuture<>();
    context.runOnContext(
        unused -> {
          if (ended.isDone()) {
            written.completeExceptionally(cancelled());
            return;
          }
          countUnsent(1);
          response
              .write(BufferInternal.buffer(Unpooled.wrappedBuffer(frame.clear())))
              .onComplete(result -> countUnsent(-1))
              .onSuccess(written::complete)
              .onFailure(failure -> written.completeExceptionally(cancelled()));
        });
    return written;
  }

  /** Ends the call, with a failure or without. Only the first end counts. */
  public void end(@Nullable Throwable failure) {
    if (failure == null) {
      end(GrpcStatus.OK, "");
      return;
    }
    UdfException cause = UdfException.from(failure, Fault.INTERNAL);
    context.runOnContext(
        unused -> {
          if (!ended.isDone()) {
            FailureLog.add(caller, cause);
            finish(GrpcStatus.of(cause.fault()), cause.getMessage());
          }
        });
  }

  public void end(GrpcStatus status, String message) {
    context.runOnContext(unused -> finish(status, message));
  }

  /**
   * Ends the call if its client has left answers unread, or a message unfinished, for that long.
   */
  public void endIfStalled(Duration patience) {
    context.runOnContext(
        unused -> {
          boolean upToClient = unsent > 0 || (!paused && deframer.isInsideMessage());
          if (ended.isDone()
              || !upToClient
              || System.nanoTime() - lastProgress < patience.toNanos()) {
            return;
          }
          String reason =
              "the client neither read nor wrote for %d s (limits.stall_seconds)"
                  .formatted(patience.toSeconds());
          LOG.warn("query {}: {}", caller.query(), reason);
          if (unsent == 0) {
            end(GrpcStatus.UNAVAILABLE, reason);
          } else { // A status would queue behind the answers.
            abandon();
            response.reset(Http2Error.CANCEL.code());
          }
        });
  }

  private void finish(GrpcStatus status, String message) {
    if (!ended.isDone()) {
      abandon(); // First, so that a client that has its status finds its place free.
      GrpcReplies.end(response, status, message);
    }
  }

  private void countUnsent(int more) {
    unsent += more;
    lastProgress = System.nanoTime();
  }

  private void onChunk(ByteBuf chunk) {
    if (ended.isDone()) {
      return;
    }
    lastProgress = System.nanoTime();
    try {
      deframer.read(chunk, unread::add);
      while (deframer.needsRoom() && !awaitsRoom) {
        CompletableFuture<ArrowBuf> room = memory.allocate(deframer.length());
        awaitsRoom = !room.isDone();
        if (awaitsRoom) {
          var unused = room.thenAccept(given -> context.runOnContext(now -> onRoom(given, chunk)));
        } else {
          deframer.useRoom(room.join());
          deframer.read(chunk, unread::add);
        }
      }
      deliver();
    } catch (RuntimeException failure) {
      request.pause();
      end(failure);
    }
  }

  private void onRoom(ArrowBuf room, ByteBuf restOfChunk) {
    awaitsRoom = false;
    if (ended.isDone()) {
      room.close();
    } else {
      deframer.useRoom(room);
      onChunk(restOfChunk);
    }
  }

  private void onInputEnd() {
    if (deframer.isInsideMessage()) {
      end(new UdfException(Fault.BAD_REQUEST, "the request ends in the middle of a message"));
    } else {
      inputEnded = true;
      deliver();
    }
  }

  private void deliver() {
    CompletableFuture<Optional<ArrowBuf>> waiting = reader;
    if (waiting != null && ended.isDone()) {
      reader = null;
      waiting.completeExceptionally(cancelled());
    } else if (waiting != null && (inputEnded || !unread.isEmpty())) {
      reader = null;
      waiting.complete(Optional.ofNullable(unread.poll()));
    }
    if (request.isEnded()) {
      return;
    }
    // After the end, input is read and dropped, so that a client that is still sending gets to
    // its status.
    if (ended.isDone() || (unread.isEmpty() && !awaitsRoom)) {
      if (paused) {
        lastProgress = System.nanoTime();
      }
      paused = false;
      request.resume();
    } else {
      paused = true;
      request.pause();
    }
  }

  private void abandon() {
    caller.leave();
    deframer.close();
    unread.forEach(ArrowBuf::close);
    unread.clear();
    ended.complete(null);
    deliver();
  }

  private static UdfException cancelled() {
    return new UdfException(Fault.CANCELLED, "the call was cancelled");
  }
}
