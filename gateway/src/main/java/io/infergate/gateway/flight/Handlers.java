package io.infergate.gateway.flight;

import io.infergate.api.Udf;
import io.infergate.gateway.binding.CatalogueBuilder;
import io.infergate.gateway.flight.dialect.DatabendDialect;
import io.infergate.gateway.flight.dialect.Dialect;
import io.infergate.gateway.flight.dialect.GatewayDialect;
import io.infergate.gateway.flight.dialect.RisingWaveDialect;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.function.Form;
import java.util.List;
import org.apache.arrow.flight.impl.Flight.FlightDescriptor;

/** Finds the dialect and the form that a Flight descriptor names. */
final class Handlers {
  /** A form in a dialect. */
  record Handler(Dialect dialect, Form form) {
    String name() {
      return dialect.prefix() + form.handler();
    }
  }

  /** What Databend and its clients call to check on a server. */
  static final class Probes {
    @Udf
    public String builtinEcho(String text) {
      return text;
    }

    @Udf
    public int builtinHealthy() {
      return 1;
    }
  }

  private static final Dialect DEFAULT = new DatabendDialect();
  private static final List<Dialect> PREFIXED =
      List.of(new RisingWaveDialect(), new GatewayDialect());

  private final Catalogue catalogue;
  private final Catalogue probes = new CatalogueBuilder().add(new Probes()).build();

  Handlers(Catalogue catalogue) {
    this.catalogue = catalogue;
  }

  Handler resolve(FlightDescriptor descriptor) {
    String name =
        descriptor.getPathCount() > 0
            ? String.join("/", descriptor.getPathList())
            : descriptor.getCmd().toStringUtf8();
    Dialect dialect = dialectOf(name);
    String handler = name.substring(dialect.prefix().length());
    boolean probe = catalogue.find(handler).isEmpty() && probes.find(handler).isPresent();
    return new Handler(dialect, dialect.resolve(probe ? probes : catalogue, handler));
  }

  /** Every form, in the dialect whose prefix this is. */
  List<Handler> list(String prefix) {
    return catalogue.forms().stream().map(form -> new Handler(dialectOf(prefix), form)).toList();
  }

  private static Dialect dialectOf(String name) {
    return PREFIXED.stream().filter(d -> name.startsWith(d.prefix())).findFirst().orElse(DEFAULT);
  }
}
