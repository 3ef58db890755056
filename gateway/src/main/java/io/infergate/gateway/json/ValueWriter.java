package io.infergate.gateway.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import io.infergate.api.Embedding;
import io.infergate.api.Image;
import io.infergate.api.Json;
import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.SqlType.ListType;
import io.infergate.gateway.type.SqlType.MapType;
import io.infergate.gateway.type.SqlType.Member;
import io.infergate.gateway.type.SqlType.StructType;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes canonical values as JSON. Floats that are not finite become strings. */
public final class ValueWriter {
  private ValueWriter() {}

  public static void write(SqlType type, @Nullable Object value, JsonGenerator json)
      throws IOException {
    if (value == null) {
      json.writeNull();
    } else if (type instanceof ListType list) {
      json.writeStartArray();
      for (Object element : (List<?>) value) {
        write(list.element(), element, json);
      }
      json.writeEndArray();
    } else if (type instanceof MapType map) {
      json.writeStartObject();
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        json.writeFieldName(text(entry.getKey()));
        write(map.value(), entry.getValue(), json);
      }
      json.writeEndObject();
    } else if (type instanceof StructType struct) {
      json.writeStartObject();
      writeMembers(struct.members(), (List<?>) value, json);
      json.writeEndObject();
    } else {
      writeLeaf(type, value, json);
    }
  }

  /** Adds fields to an open object. */
  public static void writeMembers(List<Member> members, List<?> values, JsonGenerator json)
      throws IOException {
    for (int i = 0; i < members.size(); i++) {
      json.writeFieldName(members.get(i).name());
      write(members.get(i).type(), values.get(i), json);
    }
  }

  /** A boolean, number, text or time as JSON spells it, without quotes. */
  public static String text(Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    } else if (value instanceof LocalTime time) {
      return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    } else if (value instanceof LocalDateTime timestamp) {
      return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(timestamp);
    }
    return value.toString();
  }

  private static void writeLeaf(SqlType type, Object value, JsonGenerator json) throws IOException {
    if (value instanceof Embedding embedding) {
      json.writeStartArray();
      for (int i = 0; i < embedding.dimensions(); i++) {
        json.writeNumber(embedding.get(i));
      }
      json.writeEndArray();
    } else if (value instanceof Json document) {
      // Through bytes, as for Arrow, so that half a surrogate pair cannot fail the document.
      json.writeRawValue(new String(document.text().getBytes(UTF_8), UTF_8));
    } else if (JsonShape.isBytes(type)) {
      json.writeBinary(value instanceof Image image ? image.bytes() : (byte[]) value);
    } else if (JsonShape.of(type) == JsonShape.STRING) {
      json.writeString(text(value));
    } else {
      json.writeObject(value);
    }
  }
}
