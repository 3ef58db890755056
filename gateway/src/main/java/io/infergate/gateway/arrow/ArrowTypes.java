package io.infergate.gateway.arrow;

import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.SqlType.DecimalType;
import io.infergate.gateway.type.SqlType.ListType;
import io.infergate.gateway.type.SqlType.MapType;
import io.infergate.gateway.type.SqlType.Scalar;
import io.infergate.gateway.type.SqlType.StructType;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** The plain Arrow field for each SQL type. An engine's dialect overrides where it differs. */
public class ArrowTypes {
  /** The field for a type. Nested fields come from here too. */
  public Field field(String name, SqlType type, boolean nullable) {
    if (type instanceof Scalar scalar) {
      return plain(name, nullable, arrowType(scalar));
    }
    if (type instanceof DecimalType decimal) {
      return plain(
          name, nullable, new ArrowType.Decimal(decimal.precision(), decimal.scale(), 128));
    }
    if (type instanceof ListType list) {
      Field item = field("item", list.element(), list.nullableElements());
      return plain(name, nullable, ArrowType.List.INSTANCE, item);
    }
    if (type instanceof MapType map) {
      // Arrow forbids nullable keys, whatever a dialect does with other fields.
      Field asked = field("key", map.key(), false);
      Field key =
          new Field("key", new FieldType(false, asked.getType(), null, asked.getMetadata()), null);
      Field value = field("value", map.value(), true);
      Field entries = plain("entries", false, ArrowType.Struct.INSTANCE, key, value);
      return plain(name, nullable, new ArrowType.Map(false), entries);
    }
    if (type instanceof StructType struct) {
      Field[] members =
          struct.members().stream()
              .map(member -> field(member.name(), member.type(), member.nullable()))
              .toArray(Field[]::new);
      return plain(name, nullable, ArrowType.Struct.INSTANCE, members);
    }
    return field(name, new ListType(Scalar.FLOAT, false), nullable);
  }

  protected static Field plain(String name, boolean nullable, ArrowType type, Field... children) {
    return new Field(name, new FieldType(nullable, type, null), List.of(children));
  }

  /** The same field with one entry of metadata. */
  protected static Field tagged(Field field, String key, String value) {
    FieldType type = new FieldType(field.isNullable(), field.getType(), null, Map.of(key, value));
    return new Field(field.getName(), type, field.getChildren());
  }

  private static ArrowType arrowType(Scalar scalar) {
    return switch (scalar) {
      case BOOLEAN -> ArrowType.Bool.INSTANCE;
      case TINYINT -> new ArrowType.Int(8, true);
      case SMALLINT -> new ArrowType.Int(16, true);
      case INT -> new ArrowType.Int(32, true);
      case BIGINT -> new ArrowType.Int(64, true);
      case FLOAT -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
      case DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
      case VARCHAR, JSON -> ArrowType.Utf8.INSTANCE;
      case BINARY, IMAGE -> ArrowType.Binary.INSTANCE;
      case DATE -> new ArrowType.Date(DateUnit.DAY);
      case TIME -> new ArrowType.Time(TimeUnit.MICROSECOND, 64);
      case TIMESTAMP -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, null);
      case TIMESTAMPTZ -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, "+00:00");
    };
  }
}
