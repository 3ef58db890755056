package io.infergate.gateway.numaflow;

import io.infergate.api.Udf;
import io.infergate.gateway.binding.CatalogueBuilder;
import io.infergate.gateway.config.Config;
import io.infergate.gateway.config.ConfigException;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.function.Form;
import io.infergate.gateway.function.Result;
import io.infergate.gateway.type.SqlType.Scalar;

/** The function that a vertex serves, with the way that its messages are read and answered. */
record Mapping(Form form, Config.Numaflow.Mode mode, MessageReader reader, ResultWriter writer) {
  private static final String CAT = "cat";

  /** Numaflow's {@code cat} is a filter that passes everything. */
  static final class Echo {
    @Udf
    public boolean cat(byte[] message) {
      return true;
    }
  }

  /** Checks the settings against the function. */
  static Mapping of(Config config, Catalogue catalogue) {
    Config.Numaflow settings = config.numaflow();
    String name =
        settings
            .function()
            .orElseThrow(
                () ->
                    new ConfigException(
                        "name a function, as `infergate numaflow FUNCTION`, in numaflow.function"
                            + " or in INFERGATE_NUMAFLOW_FUNCTION"));
    if (name.contains("/")) {
      throw new ConfigException("name the function without a number of arguments, not " + name);
    }
    boolean isCat = name.equals(CAT) && catalogue.find(CAT).isEmpty();
    if (isCat && (settings.json() || settings.keepInput())) {
      throw new ConfigException("cat reads nothing, so it takes neither --json nor --keep-input");
    }
    Form form = (isCat ? new CatalogueBuilder().add(new Echo()).build() : catalogue).resolve(name);
    Result result = form.function().result();
    boolean filters = settings.filter() || isCat;
    if (filters && (result.isRows() || result.type() != Scalar.BOOLEAN)) {
      throw new ConfigException(
          "--filter needs a BOOLEAN function, not " + form.function().signature());
    }
    if (filters && settings.tag().isPresent()) {
      throw new ConfigException(
          "a filter passes the message itself, so it has no column for --tag");
    }
    return new Mapping(
        form,
        settings.mode(),
        new MessageReader(form.function(), settings, config.limits().messageMib()),
        new ResultWriter(form.function(), filters, settings.tag()));
  }
}
