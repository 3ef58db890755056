package io.infergate.gateway.flight.dialect;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.function.Form;
import io.infergate.gateway.function.Parameter;
import io.infergate.gateway.function.Result.Cardinality;
import io.infergate.gateway.function.SqlFunction;

/**
 * What {@code sql --server} speaks: plain Arrow types, and the parts of a function one by one, so
 * that the client's planner can prepare each side of a join once. {@code is_match/3} is the body
 * alone, over prepared values, and {@code is_match@image} the preparation of that parameter.
 */
public final class GatewayDialect extends Dialect {
  public static final String PREFIX = "infergate/";
  public static final String PREPARATION = "@";

  /** The action that answers with the catalogue's description. */
  public static final String DESCRIBE = "infergate.catalogue";

  @Override
  public String prefix() {
    return PREFIX;
  }

  @Override
  public Shape shape(Form form) {
    boolean endless = form.function().result().cardinality() == Cardinality.STREAM;
    return endless ? Shape.TABLE : Shape.COLUMN_AND_ERRORS;
  }

  @Override
  public Form resolve(Catalogue catalogue, String handler) {
    String[] parts = handler.split(PREPARATION, 2);
    Form form = catalogue.resolve(parts[0]);
    if (parts.length == 1) {
      return new Form(form.function().combiningStep(), form.arity(), form.lenient());
    }
    for (Parameter parameter : form.parameters()) {
      SqlFunction preparation = parameter.preparation();
      if (preparation != null && parameter.name().equals(parts[1])) {
        return new Form(preparation, 1, false);
      }
    }
    throw new UdfException(Fault.UNKNOWN_FUNCTION, "there is no preparation " + handler);
  }
}
