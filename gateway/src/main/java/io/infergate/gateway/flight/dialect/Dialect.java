package io.infergate.gateway.flight.dialect;

import io.infergate.gateway.arrow.ArrowTypes;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.function.Form;
import io.infergate.gateway.type.SqlType.Scalar;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;

/** How one kind of client maps SQL types to Arrow, and which shape it wants results in. */
public abstract class Dialect extends ArrowTypes {
  /** The ways to lay out results. */
  public enum Shape {
    /** One value per input row. A bad row fails the call. */
    COLUMN,
    /** The same, but if any row is bad there is a second column, with its error. */
    COLUMN_THEN_ANY_ERRORS,
    /** The same, and the second column is always there. */
    COLUMN_AND_ERRORS,
    /** Any number of rows: the input row's index in the exchange, and a value. */
    TABLE
  }

  /** What this dialect's handlers start with. */
  public abstract String prefix();

  public abstract Shape shape(Form form);

  /** The form that a handler names, once its prefix is off. */
  public Form resolve(Catalogue catalogue, String handler) {
    return catalogue.resolve(handler);
  }

  public final List<Field> arguments(Form form) {
    return form.parameters().stream().map(p -> field(p.name(), p.type(), true)).toList();
  }

  /** The result's fields, without any for errors. */
  public final List<Field> results(Form form) {
    List<Field> fields = new ArrayList<>();
    var result = form.function().result();
    if (shape(form) == Shape.TABLE) {
      fields.add(field("row", Scalar.INT, true));
      fields.add(field("output", result.type(), true));
    } else {
      fields.add(field("output", result.columnType(), true));
    }
    return fields;
  }
}
