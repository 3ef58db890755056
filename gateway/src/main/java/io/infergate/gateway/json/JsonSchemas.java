package io.infergate.gateway.json;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.SqlType.EmbeddingType;
import io.infergate.gateway.type.SqlType.ListType;
import io.infergate.gateway.type.SqlType.MapType;
import io.infergate.gateway.type.SqlType.Member;
import io.infergate.gateway.type.SqlType.Scalar;
import io.infergate.gateway.type.SqlType.StructType;
import java.util.Locale;
import java.util.Map;

/** Describes the JSON of a SQL type in JSON Schema 2020-12. */
public final class JsonSchemas {
  private static final Map<SqlType, String> FORMATS =
      Map.of(
          Scalar.TINYINT, "int8",
          Scalar.SMALLINT, "int16",
          Scalar.INT, "int32",
          Scalar.BIGINT, "int64",
          Scalar.FLOAT, "float",
          Scalar.DOUBLE, "double",
          Scalar.DATE, "date",
          Scalar.TIMESTAMPTZ, "date-time");

  private JsonSchemas() {}

  public static ObjectNode of(SqlType type, boolean nullable) {
    ObjectNode schema = JsonNodeFactory.instance.objectNode();
    JsonShape shape = JsonShape.of(type);
    if (shape == JsonShape.ANY) {
      return schema;
    }
    ArrayNode kinds = schema.putArray("type").add(shape.name().toLowerCase(Locale.ROOT));
    if (FORMATS.containsKey(type)) {
      schema.put("format", FORMATS.get(type));
    }
    if (type == Scalar.FLOAT || type == Scalar.DOUBLE) {
      kinds.add("string");
      schema.put("pattern", "^(NaN|-?Infinity)$");
    } else if (JsonShape.isBytes(type)) {
      schema.put("contentEncoding", "base64");
    } else if (type instanceof EmbeddingType) {
      // Without its length, since asking for that may download a model's settings.
      schema.set("items", of(Scalar.FLOAT, false));
    } else if (type instanceof ListType list) {
      schema.set("items", of(list.element(), list.nullableElements()));
    } else if (type instanceof MapType map) {
      schema.set("additionalProperties", of(map.value(), true));
    } else if (type instanceof StructType struct) {
      addMembers(struct, schema);
    }
    if (nullable) {
      kinds.add("null");
    }
    return schema;
  }

  private static void addMembers(StructType struct, ObjectNode schema) {
    ObjectNode properties = schema.put("additionalProperties", false).putObject("properties");
    ArrayNode required = schema.putArray("required");
    for (Member member : struct.members()) {
      properties.set(member.name(), of(member.type(), member.nullable()));
      if (!member.nullable()) {
        required.add(member.name());
      }
    }
  }
}
