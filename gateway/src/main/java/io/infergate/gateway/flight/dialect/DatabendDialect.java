package io.infergate.gateway.flight.dialect;

import io.infergate.gateway.function.Form;
import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.SqlType.EmbeddingType;
import io.infergate.gateway.type.SqlType.Scalar;
import java.util.OptionalInt;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Databend's protocol, which is also what a handler with no prefix speaks. */
public final class DatabendDialect extends Dialect {
  private static final String EXTENSION = "Extension";
  private static final int LONGEST_VECTOR = 4096;

  /** The n of VECTOR(n), if the type is one to Databend. */
  public static OptionalInt vectorLength(SqlType type) {
    int length = type instanceof EmbeddingType embedding ? embedding.dimensions().getAsInt() : 0;
    return length > 0 && length <= LONGEST_VECTOR ? OptionalInt.of(length) : OptionalInt.empty();
  }

  @Override
  public String prefix() {
    return "";
  }

  @Override
  public Shape shape(Form form) {
    return Shape.COLUMN;
  }

  @Override
  public Field field(String name, SqlType type, boolean nullable) {
    if (type == Scalar.JSON) {
      return tagged(plain(name, nullable, ArrowType.LargeBinary.INSTANCE), EXTENSION, "Variant");
    }
    if (type == Scalar.TIME) { // Databend has no time of day.
      return super.field(name, Scalar.VARCHAR, nullable);
    }
    OptionalInt length = vectorLength(type);
    if (length.isPresent()) {
      ArrowType vector = new ArrowType.FixedSizeList(length.getAsInt());
      return tagged(
          plain(name, nullable, vector, field("item", Scalar.FLOAT, false)), EXTENSION, "Vector");
    }
    return super.field(name, type, nullable);
  }
}
