package io.infergate.gateway.http;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.function.Form;
import io.infergate.gateway.function.Parameter;
import io.infergate.gateway.function.SqlFunction;
import io.infergate.gateway.json.JsonSchemas;
import io.infergate.gateway.json.JsonShape;
import java.io.IOException;
import java.io.UncheckedIOException;

/** The OpenAPI 3.1 document: a fixed frame, and a path for each function and its twin. */
final class OpenApi {
  private static final ObjectNode FRAME = readFrame();

  private OpenApi() {}

  static ObjectNode of(Catalogue catalogue) {
    ObjectNode document = FRAME.deepCopy();
    for (Form form : catalogue.forms()) {
      if (form.arity() == form.function().requiredArity()) {
        ObjectNode path =
            document.withObjectProperty("paths").putObject(HttpApi.FUNCTIONS + "/" + form.name());
        describe(form, path.putObject("post"));
      }
    }
    return document;
  }

  private static void describe(Form form, ObjectNode operation) {
    SqlFunction function = form.function();
    operation
        .put("operationId", form.name())
        .put("summary", function.signature())
        .put(
            "description",
            form.lenient()
                ? "As " + function.name() + ", with null or no rows for a row that fails"
                : function.description());

    ObjectNode bodies =
        operation.putObject("requestBody").put("required", true).putObject("content");
    ObjectNode row =
        arrayUnder("rows", bodies)
            .put("maxItems", RequestBody.MOST_ROWS)
            .putObject("items")
            .put("type", "array")
            .put("minItems", function.requiredArity())
            .put("maxItems", function.parameters().size());
    for (Parameter parameter : function.parameters()) {
      row.withArrayProperty("prefixItems")
          .add(JsonSchemas.of(parameter.type(), true).put("title", parameter.name()));
    }
    RequestBody.bareParameter(function)
        .ifPresent(
            bare -> {
              bodies.putObject("application/octet-stream");
              describeQuery(function, bare, operation.putArray("parameters"));
            });

    ObjectNode responses = operation.putObject("responses");
    ObjectNode success = responses.putObject("200").put("description", "A result for each row");
    arrayUnder("results", success.putObject("content"))
        .set("items", JsonSchemas.of(function.result().columnType(), !function.result().isRows()));
    responses.putObject("default").put("$ref", "#/components/responses/Error");
  }

  private static void describeQuery(SqlFunction function, Parameter bare, ArrayNode query) {
    for (Parameter parameter : function.parameters()) {
      if (parameter.equals(bare)) {
        continue;
      }
      ObjectNode entry =
          query
              .addObject()
              .put("name", parameter.name())
              .put("in", "query")
              .put("description", "Only when the body is the bytes of " + bare.name());
      ObjectNode holder =
          JsonShape.of(parameter.type()).isToken()
              ? entry
              : entry.putObject("content").putObject(HttpApi.JSON);
      holder.set("schema", JsonSchemas.of(parameter.type(), false));
    }
  }

  /** Adds a JSON body that is an object with one array, and gives that array's schema. */
  private static ObjectNode arrayUnder(String key, ObjectNode content) {
    ObjectNode schema = content.putObject(HttpApi.JSON).putObject("schema").put("type", "object");
    schema.put("additionalProperties", false).putArray("required").add(key);
    return schema.putObject("properties").putObject(key).put("type", "array");
  }

  private static ObjectNode readFrame() {
    try (var frame = OpenApi.class.getResourceAsStream("openapi-frame.json")) {
      return new ObjectMapper().readValue(frame, ObjectNode.class);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
