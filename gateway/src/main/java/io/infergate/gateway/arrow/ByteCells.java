package io.infergate.gateway.arrow;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseLargeVariableWidthVector;
import org.apache.arrow.vector.BaseVariableWidthViewVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.ValueVector;

/**
 * Readers of Arrow's four layouts for bytes. The vectors' own getters allocate whatever length the
 * sender claims before they look at it, so these check the range first. {@code convert} gets a
 * view, which it must not keep.
 */
final class ByteCells {
  private ByteCells() {}

  static Optional<Cells> text(ValueVector vector, Function<ByteBuffer, Object> convert) {
    return switch (vector.getField().getType().getTypeID()) {
      case Utf8, LargeUtf8, Utf8View -> Optional.of(of(vector, convert));
      default -> Optional.empty();
    };
  }

  static Optional<Cells> binary(ValueVector vector, Function<ByteBuffer, Object> convert) {
    return switch (vector.getField().getType().getTypeID()) {
      case Binary, LargeBinary, BinaryView, FixedSizeBinary -> Optional.of(of(vector, convert));
      default -> Optional.empty();
    };
  }

  private static Cells of(ValueVector vector, Function<ByteBuffer, Object> convert) {
    if (vector instanceof BaseVariableWidthViewVector views) {
      return new Views(views, convert);
    }
    ArrowBuf data = vector.getDataBuffer();
    Offsets offsets;
    if (vector instanceof FixedSizeBinaryVector fixed) {
      offsets = Offsets.every(fixed.getByteWidth());
    } else if (vector instanceof BaseLargeVariableWidthVector) {
      offsets = Offsets.wide(vector.getOffsetBuffer());
    } else {
      offsets = Offsets.narrow(vector.getOffsetBuffer());
    }
    return offsets.cells(
        data.capacity(), (start, length) -> convert.apply(view(data, start, length)));
  }

  static byte[] copy(ByteBuffer view) {
    byte[] bytes = new byte[view.remaining()];
    view.get(view.position(), bytes);
    return bytes;
  }

  private static ByteBuffer view(ArrowBuf data, long start, int length) {
    Objects.checkFromIndexSize(start, length, data.capacity());
    return data.nioBuffer(start, length);
  }

  /** Views may share bytes, as the rows of a repeated text do. Each range is copied once. */
  private static final class Views implements Cells {
    private static final long MOST_OVERLAP_BYTES = 64 << 20;

    private record Range(int buffer, int start, int length) {}

    private final BaseVariableWidthViewVector vector;
    private final Function<ByteBuffer, Object> convert;
    private final Map<Range, Object> seen = new HashMap<>();
    private long budget;

    Views(BaseVariableWidthViewVector vector, Function<ByteBuffer, Object> convert) {
      this.vector = vector;
      this.convert = convert;
      this.budget =
          MOST_OVERLAP_BYTES + vector.getDataBuffers().stream().mapToLong(ArrowBuf::capacity).sum();
    }

    @Override
    public Object get(int index) {
      ArrowBuf views = vector.getDataBuffer();
      long view = (long) BaseVariableWidthViewVector.ELEMENT_SIZE * index;
      int length = views.getInt(view);
      if (length <= BaseVariableWidthViewVector.INLINE_SIZE) {
        return convert.apply(view(views, view + 4, length));
      }
      Range range = new Range(views.getInt(view + 8), views.getInt(view + 12), length);
      return seen.computeIfAbsent(range, this::read);
    }

    private Object read(Range range) {
      ArrowBuf data = vector.getDataBuffers().get(range.buffer());
      Objects.checkFromIndexSize(range.start(), range.length(), data.capacity());
      budget -= range.length();
      if (budget < 0) {
        throw new UdfException(
            Fault.BAD_REQUEST, "a column's views overlap by more than 64 MiB in one batch");
      }
      return convert.apply(view(data, range.start(), range.length()));
    }
  }
}
