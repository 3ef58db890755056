package io.infergate.gateway.numaflow;

import com.google.protobuf.ByteString;
import io.infergate.gateway.grpc.GrpcCall;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Sends a stream's responses in the order given, from any thread. Those that arrive while the event
 * loop is busy share one write, which is most of a small message's cost.
 */
final class Outbox {
  private static final int SHARED_WRITE_BYTES = 1 << 16;

  private final GrpcCall wire;
  private final Executor eventLoop;
  private @Nullable Write last;

  Outbox(GrpcCall wire, Executor eventLoop) {
    this.wire = wire;
    this.eventLoop = eventLoop;
  }

  /** Completes once the client has had room for the response. */
  synchronized CompletableFuture<Void> send(ByteString response) {
    Write write = last;
    if (write == null || write.bytes + response.size() > SHARED_WRITE_BYTES) {
      write = new Write();
      last = write;
      Write next = write;
      eventLoop.execute(() -> flush(next));
    }
    write.responses.add(response);
    write.bytes += GrpcCall.PREFIX_BYTES + response.size();
    return write.done;
  }

  private void flush(Write write) {
    synchronized (this) {
      if (last == write) {
        last = null;
      }
    }
    ByteBuffer frames = ByteBuffer.allocate(write.bytes);
    write.responses.forEach(response -> response.copyTo(GrpcCall.prefix(frames, response.size())));
    Relay.relay(wire.write(frames), write.done);
  }

  private static final class Write {
    final List<ByteString> responses = new ArrayList<>();
    final CompletableFuture<Void> done = new CompletableFuture<>();
    int bytes;
  }
}
