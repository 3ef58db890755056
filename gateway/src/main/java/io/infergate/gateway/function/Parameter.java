package io.infergate.gateway.function;

import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.SqlType.Scalar;
import org.jspecify.annotations.Nullable;

/**
 * One parameter of a function.
 *
 * @param type what callers pass
 * @param defaultText the constant default, for display; the body supplies its value
 * @param preparation a function of one argument whose result the body receives instead
 * @param location whether it is a VARCHAR that says where an image is, which the body receives
 */
public record Parameter(
    String name,
    SqlType type,
    boolean optional,
    @Nullable String defaultText,
    @Nullable SqlFunction preparation,
    boolean location) {

  public Parameter(
      String name,
      SqlType type,
      boolean optional,
      @Nullable String defaultText,
      @Nullable SqlFunction preparation) {
    this(name, type, optional, defaultText, preparation, false);
  }

  /** Whether a text given for it is the location of an image. */
  public boolean takesImage() {
    return location || type == Scalar.IMAGE;
  }

  /** This parameter, with a location in place of any image. */
  public Parameter byLocation() {
    return takesImage()
        ? new Parameter(
            name,
            Scalar.VARCHAR,
            optional,
            null,
            preparation == null
                ? null
                : preparation.byLocation(preparation.name(), preparation.traits()),
            true)
        : this;
  }

  public static Parameter required(String name, SqlType type) {
    return new Parameter(name, type, false, null, null);
  }

  /** This parameter as the body sees it. */
  public Parameter prepared() {
    return preparation == null ? this : required(name, preparation.result().type());
  }

  String sql() {
    return name + " " + type.sql() + (defaultText == null ? "" : " = " + defaultText);
  }
}
