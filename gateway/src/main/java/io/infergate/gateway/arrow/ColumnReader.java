package io.infergate.gateway.arrow;

import io.infergate.api.Embedding;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.SqlType.EmbeddingType;
import io.infergate.gateway.type.SqlType.ListType;
import io.infergate.gateway.type.SqlType.MapType;
import io.infergate.gateway.type.SqlType.Scalar;
import io.infergate.gateway.type.SqlType.StructType;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Copies a vector into canonical values, from any Arrow layout that can hold the SQL type. */
public final class ColumnReader {
  private final String label;
  private final Cells cells;

  /**
   * Throws if the vector is of another type.
   *
   * @param label what messages call the column
   */
  public ColumnReader(String label, SqlType type, ValueVector vector) {
    this.label = label;
    this.cells =
        cells(type, vector)
            .orElseThrow(
                () ->
                    new UdfException(
                        Fault.BAD_REQUEST,
                        "%s must be %s, but is %s"
                            .formatted(label, type.sql(), describe(vector.getField()))));
  }

  /**
   * The values of some rows, after any read before. A value that does not fit its type is a {@link
   * UdfException}.
   */
  public @Nullable Object[] read(int from, int count) {
    @Nullable Object[] values = new Object[count];
    for (int row = 0; row < count; row++) {
      try {
        values[row] = cells.get(from + row);
      } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
        values[row] = new UdfException(Fault.BAD_INPUT, label + ": " + e.getMessage(), e);
      } catch (IndexOutOfBoundsException e) {
        throw new UdfException(
            Fault.BAD_REQUEST, label + " is malformed Arrow: it points outside its buffers", e);
      }
    }
    return values;
  }

  private static Optional<Cells> cells(SqlType type, ValueVector vector) {
    if (vector instanceof NullVector) {
      return Optional.of(index -> null);
    }
    Optional<Cells> present;
    if (type instanceof ListType list) {
      present = list(list.element(), vector, elements -> elements);
    } else if (type instanceof EmbeddingType) {
      present = list(Scalar.FLOAT, vector, ColumnReader::embedding);
    } else if (type instanceof MapType map) {
      present = list(map.entry(), vector, ColumnReader::map);
    } else if (type instanceof StructType struct) {
      present = struct(struct, vector);
    } else {
      present = ScalarCells.of(type, vector);
    }
    return Cells.orNull(vector, present);
  }

  private static Optional<Cells> list(
      SqlType element, ValueVector vector, Function<List<@Nullable Object>, Object> finish) {
    Offsets offsets;
    if (vector instanceof ListVector) {
      offsets = Offsets.narrow(vector.getOffsetBuffer());
    } else if (vector instanceof LargeListVector) {
      offsets = Offsets.wide(vector.getOffsetBuffer());
    } else if (vector instanceof FixedSizeListVector list) {
      offsets = Offsets.every(list.getListSize());
    } else {
      return Optional.empty();
    }
    FieldVector child = ((FieldVector) vector).getChildrenFromFields().get(0);
    return cells(element, child)
        .map(
            elements ->
                offsets.cells(
                    child.getValueCount(),
                    (start, length) -> {
                      @Nullable Object[] values = new Object[length];
                      Arrays.setAll(values, i -> elements.get((int) start + i));
                      return finish.apply(Arrays.asList(values));
                    }));
  }

  /** Members are matched by position, since engines do not keep their names. */
  private static Optional<Cells> struct(StructType type, ValueVector vector) {
    if (!(vector instanceof StructVector struct) || struct.size() != type.members().size()) {
      return Optional.empty();
    }
    List<Cells> members = new ArrayList<>();
    for (int i = 0; i < struct.size(); i++) {
      cells(type.members().get(i).type(), struct.getChildByOrdinal(i)).ifPresent(members::add);
    }
    if (members.size() < struct.size()) {
      return Optional.empty();
    }
    return Optional.of(
        index -> {
          @Nullable Object[] values = new Object[members.size()];
          Arrays.setAll(values, i -> members.get(i).get(index));
          return Arrays.asList(values);
        });
  }

  private static Embedding embedding(List<@Nullable Object> elements) {
    float[] values = new float[elements.size()];
    for (int i = 0; i < values.length; i++) {
      if (!(elements.get(i) instanceof Float value)) {
        throw new IllegalArgumentException("an embedding holds a NULL");
      }
      values[i] = value;
    }
    return Embedding.of(values);
  }

  private static Map<Object, @Nullable Object> map(List<@Nullable Object> entries) {
    Map<Object, @Nullable Object> map = new LinkedHashMap<>();
    for (Object entry : entries) {
      if (!(entry instanceof List<?> pair) || pair.get(0) == null || map.containsKey(pair.get(0))) {
        throw new IllegalArgumentException("a map's key is NULL or occurs twice");
      }
      map.put(pair.get(0), pair.get(1));
    }
    return map;
  }

  private static String describe(Field field) {
    return field.getChildren().isEmpty()
        ? field.getType().toString()
        : field.getChildren().stream()
            .map(ColumnReader::describe)
            .collect(Collectors.joining(", ", field.getType() + "<", ">"));
  }
}
