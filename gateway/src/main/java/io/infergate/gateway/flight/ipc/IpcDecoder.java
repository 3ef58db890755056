package io.infergate.gateway.flight.ipc;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.arrow.NarrowDecimals;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.flatbuf.Type;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.compression.NoCompressionCodec;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Turns one stream's IPC messages into vectors over their own bytes.
 *
 * <p>Arrow's reader believes every count and length that it is sent, and allocates or recurses
 * accordingly. This one first holds each against the size of the message that carries it.
 */
public final class IpcDecoder implements AutoCloseable {
  private static final int MOST_DEPTH = 32;
  private static final int MOST_FIELDS = 1024;

  /** Values that take no bytes, as in a column of NULLs, in one message. */
  private static final long MOST_WEIGHTLESS_VALUES = 1 << 20;

  private static final Set<Byte> UNSUPPORTED =
      Set.of(Type.NONE, Type.Union, Type.RunEndEncoded, Type.ListView, Type.LargeListView);

  private final BufferAllocator allocator;
  private final List<FieldVector> vectors = new ArrayList<>();
  private boolean hasSchema;
  private int fieldCount;
  private int rows;

  public IpcDecoder(BufferAllocator allocator) {
    this.allocator = allocator;
  }

  /** Reads a schema, which leaves the vectors empty, or a record batch, which replaces them. */
  public void read(FlightData data) {
    try {
      Message message = Message.getRootAsMessage(data.header());
      if (message.headerType() == MessageHeader.Schema && !hasSchema) {
        readSchema(
            (org.apache.arrow.flatbuf.Schema)
                message.header(new org.apache.arrow.flatbuf.Schema()));
      } else if (message.headerType() == MessageHeader.RecordBatch && hasSchema) {
        readBatch((RecordBatch) message.header(new RecordBatch()), data.body());
      } else {
        throw malformed("a stream is one schema, then record batches", null);
      }
    } catch (UdfException e) {
      throw e;
    } catch (RuntimeException | AssertionError e) {
      throw malformed("its header is damaged, or does not fit its body or schema", e);
    }
  }

  public List<FieldVector> vectors() {
    return vectors;
  }

  public int rows() {
    return rows;
  }

  /** Lets go of the current batch's memory. */
  public void clear() {
    vectors.forEach(FieldVector::clear);
    rows = 0;
  }

  @Override
  public void close() {
    vectors.forEach(FieldVector::close);
  }

  static UdfException malformed(String reason, @Nullable Throwable cause) {
    return new UdfException(Fault.BAD_REQUEST, "malformed Flight message: " + reason, cause);
  }

  private static UdfException unsupported(String what) {
    return new UdfException(Fault.BAD_REQUEST, what + " is not supported");
  }

  private void readSchema(org.apache.arrow.flatbuf.Schema schema) {
    if (schema.endianness() != Endianness.Little) {
      throw unsupported("big-endian Arrow");
    }
    for (int i = 0; i < schema.fieldsLength(); i++) {
      vectors.add(field(schema.fields(i), i, 1).createVector(allocator));
    }
    hasSchema = true;
  }

  /** Names and metadata are left out: arguments and members go by position. */
  private Field field(org.apache.arrow.flatbuf.Field sent, int position, int depth) {
    if (depth > MOST_DEPTH || ++fieldCount > MOST_FIELDS) {
      throw unsupported(
          "a schema over %d levels deep or with over %d fields".formatted(MOST_DEPTH, MOST_FIELDS));
    }
    if (sent.dictionary() != null) {
      throw unsupported("dictionary encoding");
    }
    if (UNSUPPORTED.contains(sent.typeType())) {
      throw unsupported("Arrow's type " + Type.name(sent.typeType()));
    }
    List<Field> children = new ArrayList<>();
    for (int i = 0; i < sent.childrenLength(); i++) {
      children.add(field(sent.children(i), i, depth + 1));
    }
    return new Field(
        String.valueOf(position), NarrowDecimals.loadable(type(sent), sent.nullable()), children);
  }

  private static ArrowType type(org.apache.arrow.flatbuf.Field sent) {
    if (sent.typeType() == Type.Decimal) { // Arrow's own conversion refuses the narrow ones.
      Decimal decimal = (Decimal) sent.type(new Decimal());
      if (Math.abs((long) decimal.scale()) > 76
          || !Set.of(32, 64, 128, 256).contains(decimal.bitWidth())) {
        throw unsupported("a decimal of that width or scale");
      }
      return new ArrowType.Decimal(decimal.precision(), decimal.scale(), decimal.bitWidth());
    }
    ArrowType type = ArrowType.getTypeForField(sent);
    return type instanceof ArrowType.Timestamp timestamp
        ? new ArrowType.Timestamp(timestamp.getUnit(), null)
        : type;
  }

  private void readBatch(RecordBatch sent, ArrowBuf body) {
    clear();
    if (sent.compression() != null) {
      throw unsupported("Arrow IPC compression");
    }
    if (sent.nodesLength() != fieldCount) {
      throw malformed("a batch has other fields than its schema", null);
    }
    // A value takes at least a bit, and a struct's fields may all be as long as it is.
    long mostValues = Math.min(Byte.SIZE * body.capacity() + MOST_WEIGHTLESS_VALUES, 1 << 28);
    int length = count(sent.length(), mostValues);
    List<ArrowFieldNode> nodes = new ArrayList<>();
    long values = 0;
    for (int i = 0; i < fieldCount; i++) {
      int nodeLength = count(sent.nodes(i).length(), mostValues);
      values += nodeLength;
      nodes.add(new ArrowFieldNode(nodeLength, count(sent.nodes(i).nullCount(), nodeLength)));
    }
    count(values / MOST_DEPTH, mostValues);
    List<ArrowBuf> buffers = buffers(sent, body);
    List<Long> variadic = new ArrayList<>();
    for (int i = 0; i < sent.variadicBufferCountsLength(); i++) {
      variadic.add((long) count(sent.variadicBufferCounts(i), buffers.size()));
    }
    load(
        new ArrowRecordBatch(
            length,
            nodes,
            buffers,
            NoCompressionCodec.DEFAULT_BODY_COMPRESSION,
            variadic,
            false,
            false));
    rows = length;
  }

  private static List<ArrowBuf> buffers(RecordBatch sent, ArrowBuf body) {
    List<ArrowBuf> buffers = new ArrayList<>();
    long total = 0;
    for (int i = 0; i < sent.buffersLength(); i++) {
      org.apache.arrow.flatbuf.Buffer buffer = sent.buffers(i);
      total += buffer.length();
      if (buffer.length() == 0) {
        buffers.add(body.slice(0, 0));
      } else {
        Objects.checkFromIndexSize(buffer.offset(), buffer.length(), body.capacity());
        buffers.add(body.slice(buffer.offset(), buffer.length()));
      }
    }
    if (total > body.capacity()) {
      throw malformed("its buffers overlap", null);
    }
    return buffers;
  }

  private void load(ArrowRecordBatch batch) {
    // The root's row count is left alone: setting it would grow any vector that is too short.
    VectorSchemaRoot root =
        new VectorSchemaRoot(vectors) {
          @Override
          public void setRowCount(int rowCount) {}
        };
    new VectorLoader(root).load(batch);
    if (vectors.stream().anyMatch(vector -> vector.getValueCount() != batch.getLength())) {
      throw malformed("its columns differ in length", null);
    }
  }

  private static int count(long claimed, long most) {
    if (claimed < 0 || claimed > most) {
      throw malformed("it claims more values than it holds", null);
    }
    return (int) claimed;
  }
}
