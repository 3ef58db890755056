package io.infergate.gateway.arrow;

import java.util.Map;
import java.util.Optional;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/**
 * Arrow for Java has no vector for 32- and 64-bit decimals, and would misread them as 128-bit ones.
 * They are loaded as the integers that they are, with the scale beside them.
 */
public final class NarrowDecimals {
  private static final String SCALE = "infergate:decimal-scale";

  private NarrowDecimals() {}

  /** The field to load this one's buffers into. */
  public static Field loadable(Field field) {
    FieldType type = field.getFieldType();
    if (field.getType() instanceof ArrowType.Decimal decimal
        && decimal.getBitWidth() <= Long.SIZE) {
      type =
          new FieldType(
              field.isNullable(),
              new ArrowType.Int(decimal.getBitWidth(), true),
              null,
              Map.of(SCALE, String.valueOf(decimal.getScale())));
    }
    return new Field(
        field.getName(), type, field.getChildren().stream().map(NarrowDecimals::loadable).toList());
  }

  static Optional<Integer> scale(ValueVector vector) {
    return Optional.ofNullable(vector.getField().getMetadata().get(SCALE)).map(Integer::valueOf);
  }
}
