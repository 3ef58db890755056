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
    LONG
  }

  public static Row ofPixels(int width, int height, byte[] rgb) {
    return new Row(Type.BYTE, List.of(height, width, 3), rgb);
  }

  public static Row ofTokens(long... ids) {
    ByteBuffer bytes = ByteBuffer.allocate(ids.length * Long.BYTES).order(ByteOrder.nativeOrder());
    bytes.asLongBuffer().put(ids);
    return new Row(Type.LONG, List.of(ids.length), bytes.array());
  }
}
