package io.infergate.gateway.arrow;

import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.SqlType.Scalar;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Optional;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.ValueVector;
import org.jspecify.annotations.Nullable;

/** A column of numbers or booleans, a 64-bit word for each: integers by value, floats by bits. */
public final class Words {
  private final Scalar type;
  private final long[] words;
  private final BitSet nulls;

  public Words(SqlType type, long[] words, BitSet nulls) {
    this.type = (Scalar) type;
    this.words = words;
    this.nulls = nulls;
  }

  /** A copy of some rows, if the vector has exactly this type and so needs no conversion. */
  public static Optional<Words> read(SqlType type, ValueVector vector, int from, int count) {
    if (!(vector instanceof BaseFixedWidthVector fixed)
        || !vector.getField().getType().equals(new ArrowTypes().field("", type, true).getType())
        || NarrowDecimals.scale(vector).isPresent()
        || fixed.getValueCapacity() < from + count) {
      return Optional.empty();
    }
    long[] words = new long[count];
    ByteBuffer data = data(fixed);
    // The common widths move in bulk, which is quick before the JIT has compiled anything.
    switch (fixed.getTypeWidth()) {
      case Long.BYTES -> data.asLongBuffer().get(from, words);
      case Integer.BYTES -> widen(data.asIntBuffer().position(from), words);
      case Short.BYTES -> Arrays.setAll(words, row -> data.getShort((from + row) * Short.BYTES));
      case Byte.BYTES -> Arrays.setAll(words, row -> data.get(from + row));
      default -> Arrays.setAll(words, row -> data.get((from + row) >> 3) >> ((from + row) & 7) & 1);
    }
    int first = from >> 3;
    int skipped = from & 7;
    BitSet valid =
        BitSet.valueOf(vector.getValidityBuffer().nioBuffer(first, (skipped + count + 7) >> 3));
    BitSet nulls = valid.get(skipped, skipped + count);
    nulls.flip(0, count);
    return Optional.of(new Words(type, words, nulls));
  }

  public long[] words() {
    return words;
  }

  public BitSet nulls() {
    return nulls;
  }

  /** A row's canonical value. */
  public @Nullable Object get(int row) {
    if (nulls.get(row)) {
      return null;
    }
    long word = words[row];
    return switch (type) {
      case BOOLEAN -> word != 0;
      case TINYINT -> (byte) word;
      case SMALLINT -> (short) word;
      case INT -> (int) word;
      case FLOAT -> Float.intBitsToFloat((int) word);
      case DOUBLE -> Double.longBitsToDouble(word);
      default -> word;
    };
  }

  /** Fills an empty vector, which may be of a wider integer type, with some of the rows. */
  public void write(BaseFixedWidthVector vector, int from, int count) {
    vector.allocateNew(count);
    ByteBuffer data = data(vector);
    switch (vector.getTypeWidth()) {
      case Long.BYTES -> data.asLongBuffer().put(words, from, count);
      case Integer.BYTES -> data.asIntBuffer().put(narrow(from, count));
      default -> writeSmall(data, vector.getTypeWidth(), from, count);
    }
    BitSet valid = nulls.get(from, from + count);
    valid.flip(0, count);
    vector.getValidityBuffer().setBytes(0, valid.toByteArray());
    vector.setValueCount(count);
  }

  private static void widen(IntBuffer source, long[] words) {
    int[] ints = new int[words.length];
    source.get(ints);
    for (int row = 0; row < ints.length; row++) {
      words[row] = ints[row];
    }
  }

  private int[] narrow(int from, int count) {
    int[] ints = new int[count];
    for (int row = 0; row < count; row++) {
      ints[row] = (int) words[from + row];
    }
    return ints;
  }

  private void writeSmall(ByteBuffer data, int width, int from, int count) {
    for (int row = 0; row < count; row++) {
      long word = words[from + row];
      switch (width) {
        case Short.BYTES -> data.putShort(row * Short.BYTES, (short) word);
        case Byte.BYTES -> data.put(row, (byte) word);
        default -> data.put(row >> 3, (byte) (data.get(row >> 3) | word << (row & 7)));
      }
    }
  }

  private static ByteBuffer data(BaseFixedWidthVector vector) {
    var buffer = vector.getDataBuffer();
    return buffer.nioBuffer(0, Math.toIntExact(buffer.capacity())).order(ByteOrder.LITTLE_ENDIAN);
  }
}
