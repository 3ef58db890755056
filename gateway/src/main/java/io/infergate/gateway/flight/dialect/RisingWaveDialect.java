package io.infergate.gateway.flight.dialect;

import io.infergate.gateway.function.Form;
import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.SqlType.DecimalType;
import io.infergate.gateway.type.SqlType.Scalar;
import org.apache.arrow.vector.types.pojo.Field;

/** Version 2 of the arrow-udf protocol, as RisingWave speaks it. */
public final class RisingWaveDialect extends Dialect {
  public static final byte PROTOCOL_VERSION = 2;

  private static final String EXTENSION = "ARROW:extension:name";

  @Override
  public String prefix() {
    return "risingwave/";
  }

  /** RisingWave takes the mere presence of an error column for an error. */
  @Override
  public Shape shape(Form form) {
    return form.function().result().isRows() ? Shape.TABLE : Shape.COLUMN_THEN_ANY_ERRORS;
  }

  /** Every field is nullable to RisingWave, but for a map's keys. */
  @Override
  public Field field(String name, SqlType type, boolean nullable) {
    if (type == Scalar.JSON) {
      return tagged(super.field(name, type, true), EXTENSION, "arrowudf.json");
    }
    if (type instanceof DecimalType) {
      return tagged(super.field(name, Scalar.VARCHAR, true), EXTENSION, "arrowudf.decimal");
    }
    return super.field(name, type == Scalar.TINYINT ? Scalar.SMALLINT : type, true);
  }
}
