package io.infergate.gateway.http;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.function.Parameter;
import io.infergate.gateway.function.SqlFunction;

/** What {@code GET /v1/functions} answers. */
final class Listing {
  private Listing() {}

  static ObjectNode of(Catalogue catalogue) {
    ObjectNode listing = JsonNodeFactory.instance.objectNode();
    ArrayNode functions = listing.putArray("functions");
    for (SqlFunction function : catalogue.functions()) {
      ObjectNode entry =
          functions
              .addObject()
              .put("name", function.name())
              .put("signature", function.signature())
              .put("description", function.description());
      ArrayNode parameters = entry.putArray("parameters");
      for (Parameter parameter : function.parameters()) {
        parameters
            .addObject()
            .put("name", parameter.name())
            .put("type", parameter.type().sql())
            .put("required", !parameter.optional())
            .put("default", parameter.defaultText());
      }
      entry
          .putObject("result")
          .put("type", function.result().type().sql())
          .put("rows", function.result().isRows());
    }
    return listing;
  }
}
