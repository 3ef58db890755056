package io.infergate.gateway.flight;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.infergate.gateway.flight.dialect.GatewayDialect;
import io.infergate.gateway.function.Body;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.function.Lane;
import io.infergate.gateway.function.Parameter;
import io.infergate.gateway.function.Result;
import io.infergate.gateway.function.Result.Cardinality;
import io.infergate.gateway.function.SqlFunction;
import io.infergate.gateway.function.Traits;
import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.SqlType.DecimalType;
import io.infergate.gateway.type.SqlType.EmbeddingType;
import io.infergate.gateway.type.SqlType.ListType;
import io.infergate.gateway.type.SqlType.MapType;
import io.infergate.gateway.type.SqlType.Member;
import io.infergate.gateway.type.SqlType.Scalar;
import io.infergate.gateway.type.SqlType.StructType;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.IntFunction;

/** A catalogue as JSON, with all that another gateway needs to plan calls of its functions. */
final class CatalogueDescription {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Supplies the body that a description leaves out. */
  @FunctionalInterface
  interface Bodies {
    /** A body that takes these types, and has the given handler at each argument count. */
    Body of(IntFunction<String> handler, List<SqlType> arguments, Result result);
  }

  private CatalogueDescription() {}

  static byte[] write(Catalogue catalogue) {
    ArrayNode functions = JSON.createArrayNode();
    catalogue.functions().forEach(function -> functions.add(write(function)));
    return functions.toString().getBytes(StandardCharsets.UTF_8);
  }

  static Catalogue read(byte[] description, Bodies bodies) throws IOException {
    return new Catalogue(
        JSON.readTree(description)
            .valueStream()
            .map(
                node ->
                    readFunction(node, arity -> node.get("name").asText() + "/" + arity, bodies))
            .toList());
  }

  private static ObjectNode write(SqlFunction function) {
    ObjectNode node =
        JSON.createObjectNode()
            .put("name", function.name())
            .put("description", function.description())
            .put("deterministic", function.traits().deterministic())
            .put("seesNulls", function.traits().seesNulls())
            .put("cardinality", function.result().cardinality().name())
            .set("result", write(function.result().type()));
    ArrayNode parameters = node.putArray("parameters");
    for (Parameter parameter : function.parameters()) {
      parameters
          .addObject()
          .put("name", parameter.name())
          .put("optional", parameter.optional())
          .put("default", parameter.defaultText())
          .<ObjectNode>set("type", write(parameter.type()))
          .set(
              "preparation",
              parameter.preparation() == null ? null : write(parameter.preparation()));
    }
    return node;
  }

  private static SqlFunction readFunction(
      JsonNode node, IntFunction<String> handler, Bodies bodies) {
    String name = node.get("name").asText();
    List<Parameter> parameters =
        node.get("parameters").valueStream().map(p -> readParameter(name, p, bodies)).toList();
    Result result =
        new Result(
            readType(node.get("result")), Cardinality.valueOf(node.get("cardinality").asText()));
    Traits traits =
        new Traits(
            node.get("deterministic").asBoolean(), node.get("seesNulls").asBoolean(), new Lane());
    List<SqlType> arguments = parameters.stream().map(p -> p.prepared().type()).toList();
    return new SqlFunction(
        name,
        node.get("description").asText(),
        parameters,
        result,
        traits,
        bodies.of(handler, arguments, result));
  }

  private static Parameter readParameter(String function, JsonNode node, Bodies bodies) {
    String name = node.get("name").asText();
    return new Parameter(
        name,
        readType(node.get("type")),
        node.get("optional").asBoolean(),
        node.get("default").textValue(),
        node.hasNonNull("preparation")
            ? readFunction(
                node.get("preparation"),
                arity -> function + GatewayDialect.PREPARATION + name,
                bodies)
            : null);
  }

  private static ObjectNode write(SqlType type) {
    ObjectNode node = JSON.createObjectNode();
    if (type instanceof Scalar scalar) {
      node.put("kind", scalar.name());
    } else if (type instanceof DecimalType decimal) {
      node.put("kind", "DECIMAL")
          .put("precision", decimal.precision())
          .put("scale", decimal.scale());
    } else if (type instanceof ListType list) {
      node.put("kind", "LIST")
          .put("nullable", list.nullableElements())
          .set("element", write(list.element()));
    } else if (type instanceof MapType map) {
      node.put("kind", "MAP")
          .<ObjectNode>set("key", write(map.key()))
          .set("value", write(map.value()));
    } else if (type instanceof StructType struct) {
      ArrayNode members = node.put("kind", "STRUCT").putArray("members");
      for (Member member : struct.members()) {
        members
            .addObject()
            .put("name", member.name())
            .put("nullable", member.nullable())
            .set("type", write(member.type()));
      }
    } else {
      node.put("kind", "EMBEDDING");
    }
    return node;
  }

  private static SqlType readType(JsonNode node) {
    String kind = node.get("kind").asText();
    return switch (kind) {
      case "DECIMAL" -> new DecimalType(node.get("precision").asInt(), node.get("scale").asInt());
      case "LIST" -> new ListType(readType(node.get("element")), node.get("nullable").asBoolean());
      case "MAP" -> new MapType(readType(node.get("key")), readType(node.get("value")));
      case "STRUCT" ->
          new StructType(
              node.get("members").valueStream().map(CatalogueDescription::readMember).toList());
      case "EMBEDDING" -> new EmbeddingType(() -> 0);
      default -> Scalar.valueOf(kind);
    };
  }

  private static Member readMember(JsonNode node) {
    return new Member(
        node.get("name").asText(), readType(node.get("type")), node.get("nullable").asBoolean());
  }
}
