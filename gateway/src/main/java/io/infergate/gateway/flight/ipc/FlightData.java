package io.infergate.gateway.flight.ipc;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.WireFormat;
import io.infergate.gateway.grpc.GrpcCall;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.arrow.flight.impl.Flight;
import org.apache.arrow.flight.impl.Flight.FlightDescriptor;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.message.ArrowBuffer;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Flight's data message. Protobuf's generated class would copy the body in both directions.
 *
 * @param header an Arrow IPC message, or empty
 * @param body a view of the received message, valid until that is closed
 */
public record FlightData(@Nullable FlightDescriptor descriptor, ByteBuffer header, ArrowBuf body) {
  private static final int DESCRIPTOR = tag(Flight.FlightData.FLIGHT_DESCRIPTOR_FIELD_NUMBER);
  private static final int HEADER = tag(Flight.FlightData.DATA_HEADER_FIELD_NUMBER);
  private static final int BODY = tag(Flight.FlightData.DATA_BODY_FIELD_NUMBER);

  public static FlightData parse(ArrowBuf message) {
    FlightDescriptor descriptor = null;
    ByteBuffer header = ByteBuffer.allocate(0);
    ArrowBuf body = message.slice(0, 0);
    try {
      CodedInputStream in = CodedInputStream.newInstance(message.nioBuffer());
      for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
        if (tag == DESCRIPTOR) {
          descriptor = FlightDescriptor.parseFrom(in.readBytes());
        } else if (tag == HEADER) {
          header = ByteBuffer.wrap(in.readByteArray());
        } else if (tag == BODY) {
          int length = in.readRawVarint32();
          int start = in.getTotalBytesRead();
          in.skipRawBytes(length);
          body = message.slice(start, length);
        } else {
          in.skipField(tag);
        }
      }
    } catch (IOException e) {
      throw IpcDecoder.malformed("it is cut short, or is no FlightData", e);
    }
    return new FlightData(descriptor, header, body);
  }

  /** A gRPC frame that holds a schema. */
  public static ByteBuffer frame(Schema schema) {
    return frame(MessageSerializer.serializeMetadata(schema, IpcOption.DEFAULT), 0);
  }

  /** A gRPC frame that holds a copy of a record batch. */
  public static ByteBuffer frame(VectorSchemaRoot root) {
    try (ArrowRecordBatch batch = new VectorUnloader(root).getRecordBatch()) {
      ByteBuffer header = MessageSerializer.serializeMetadata(batch, IpcOption.DEFAULT);
      ByteBuffer frame = frame(header, Math.toIntExact(batch.computeBodyLength()));
      List<ArrowBuffer> layout = batch.getBuffersLayout();
      for (int i = 0; i < layout.size(); i++) {
        ArrowBuf buffer = batch.getBuffers().get(i);
        int start = frame.arrayOffset() + frame.position() + (int) layout.get(i).getOffset();
        buffer.getBytes(buffer.readerIndex(), frame.array(), start, (int) layout.get(i).getSize());
      }
      return frame;
    }
  }

  /** A frame filled up to the place where its body goes. */
  private static ByteBuffer frame(ByteBuffer header, int bodyLength) {
    ByteBuffer frame =
        GrpcCall.frame(fieldSize(HEADER, header.remaining()) + fieldSize(BODY, bodyLength));
    try {
      CodedOutputStream out = CodedOutputStream.newInstance(frame);
      out.writeUInt32NoTag(HEADER);
      out.writeUInt32NoTag(header.remaining());
      out.write(header);
      out.writeUInt32NoTag(BODY);
      out.writeUInt32NoTag(bodyLength);
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return frame;
  }

  private static int fieldSize(int tag, int length) {
    return CodedOutputStream.computeUInt32SizeNoTag(tag)
        + CodedOutputStream.computeUInt32SizeNoTag(length)
        + length;
  }

  private static int tag(int field) {
    return field << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
  }
}
