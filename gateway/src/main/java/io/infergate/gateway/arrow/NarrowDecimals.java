package io.infergate.gateway.arrow;

import java.util.Map;
import java.util.Optional;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.FieldType;

/**
 * Arrow for Java has no vector for 32- and 64-bit decimals, and would misread them as 128-bit ones.
 * They are loaded as the integers that they are, with the scale beside them.
 */
public final class NarrowDecimals {
  private static final String SCALE = "infergate:decimal-scale";

  private NarrowDecimals() {}

  /** The type of a vector that can load buffers of this type. */
  public static FieldType loadable(ArrowType type, boolean nullable) {
    if (type instanceof ArrowType.Decimal decimal && decimal.getBitWidth() <= Long.SIZE) {
      ArrowType digits = new ArrowType.Int(decimal.getBitWidth(), true);
      return new FieldType(
          nullable, digits, null, Map.of(SCALE, String.valueOf(decimal.getScale())));
    }
    return new FieldType(nullable, type, null);
  }

  static Optional<Integer> scale(ValueVector vector) {
    return Optional.ofNullable(vector.getField().getMetadata().get(SCALE)).map(Integer::valueOf);
  }
}
