package io.infergate.models.engine;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/** One input of a network, on the heap: a tensor without the batch's dimension. */
@SuppressWarnings("ArrayRecordComponent") // Rows are handed on, never compared.
public record Row(Type type, List<Integer> shape, byte[] bytes) {
  /** The type of the elements. */
  public enum Type {
    BYTE,
    LONG,
    /** Longs, in rows that a batch lays end to end, so that their lengths may differ. */
    PACKED
  }

  public static Row ofPixels(int width, int height, byte[] rgb) {
    return new Row(Type.BYTE, List.of(height, width, 3), rgb);
  }

  /** A text as {@link io.infergate.models.graph.Packing} takes it. The rest is a second segment. */
  public static Row ofText(long[] ids, int firstSegment) {
    long[] fields = new long[3 * ids.length];
    for (int position = 0; position < ids.length; position++) {
      fields[3 * position] = ids[position];
      fields[3 * position + 1] = position < firstSegment ? 0 : 1;
      fields[3 * position + 2] = position;
    }
    return new Row(Type.PACKED, List.of(ids.length, 3), ofTokens(fields).bytes());
  }

  /** Padding would change answers, so a batch has one shape, unless its rows are packed. */
  public boolean canJoin(List<Row> batch, int tokensLeft) {
    return batch.isEmpty()
        || (type == Type.PACKED ? length() <= tokensLeft : shape.equals(batch.get(0).shape));
  }

  /** The size of its first dimension: a text's tokens. */
  public int length() {
    return shape.get(0);
  }

  static int length(List<Row> rows) {
    return rows.stream().mapToInt(Row::length).sum();
  }

  public static Row ofTokens(long... ids) {
    ByteBuffer bytes = ByteBuffer.allocate(ids.length * Long.BYTES).order(ByteOrder.nativeOrder());
    bytes.asLongBuffer().put(ids);
    return new Row(Type.LONG, List.of(ids.length), bytes.array());
  }
}
