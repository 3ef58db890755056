package io.infergate.gateway.grpc;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a gRPC request's bytes into messages. Each is copied once, into Arrow memory of the size
 * that its prefix gives, where record batches are then read in place.
 */
final class Deframer implements AutoCloseable {
  static final int PREFIX_BYTES = 5;

  private final int mostMebibytes;
  private final ByteBuffer prefix = ByteBuffer.allocate(PREFIX_BYTES);
  private @Nullable ArrowBuf partial;
  private int missing;

  Deframer(int mostMebibytes) {
    this.mostMebibytes = mostMebibytes;
  }

  /**
   * Hands over each message that this chunk completes, with its length as its writer index. It
   * stops early when it {@link #needsRoom}.
   */
  void read(ByteBuf chunk, Consumer<ArrowBuf> messages) {
    ArrowBuf message = partial;
    if (message != null) {
      int count = Math.min(missing, chunk.readableBytes());
      chunk.readBytes(message.nioBuffer(message.writerIndex(), count));
      message.writerIndex(message.writerIndex() + count);
      missing -= count;
      if (missing == 0) {
        partial = null;
        messages.accept(message);
      }
    }
    while (chunk.isReadable() && prefix.hasRemaining()) {
      prefix.put(chunk.readByte());
    }
  }

  boolean needsRoom() {
    return !prefix.hasRemaining();
  }

  /** The length of the message that needs room. Throws if it is not acceptable. */
  int length() {
    long length = Integer.toUnsignedLong(prefix.getInt(1));
    if (prefix.get(0) != 0) {
      throw new UdfException(Fault.BAD_REQUEST, "gRPC compression is not supported; turn it off");
    }
    if (length > (long) mostMebibytes << 20) {
      throw new UdfException(
          Fault.BAD_REQUEST,
          "a message of %d bytes is over limits.message_mib, which is %d; send smaller batches"
              .formatted(length, mostMebibytes));
    }
    return (int) length;
  }

  void useRoom(ArrowBuf room) {
    missing = length();
    partial = room;
    prefix.clear();
  }

  boolean isInsideMessage() {
    return partial != null || prefix.position() > 0;
  }

  @Override
  public void close() {
    if (partial != null) {
      partial.close();
      partial = null;
    }
  }
}
