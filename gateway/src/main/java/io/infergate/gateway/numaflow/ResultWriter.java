package io.infergate.gateway.numaflow;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.protobuf.ByteString;
import io.infergate.api.Json;
import io.infergate.gateway.config.ConfigException;
import io.infergate.gateway.function.SqlFunction;
import io.infergate.gateway.json.JsonDocuments;
import io.infergate.gateway.json.JsonShape;
import io.infergate.gateway.json.ValueWriter;
import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.SqlType.Member;
import io.infergate.gateway.type.SqlType.Scalar;
import io.infergate.gateway.type.SqlType.StructType;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns one of a function's rows into a message. */
final class ResultWriter {
  private static final int NO_TAG = -1;

  private final boolean filters;
  private final boolean isRecord;
  private final List<Member> columns;
  private final List<String> names;
  private final int tagColumn;

  ResultWriter(SqlFunction function, boolean filters, Optional<String> tag) {
    SqlType type = function.result().type();
    this.filters = filters;
    this.isRecord = type instanceof StructType;
    this.columns =
        type instanceof StructType struct
            ? struct.members()
            : List.of(new Member(function.name(), type, true));
    this.names = columns.stream().map(Member::name).toList();
    this.tagColumn = tag.map(this::tagColumn).orElse(NO_TAG);
  }

  /** The encoded result, unless a filter turns the message down. */
  Optional<ByteString> write(MapRequest request, Map<String, Json> kept, @Nullable Object row) {
    if (filters) {
      return Boolean.TRUE.equals(row)
          ? Optional.of(MapResult.ok(request, request.value(), null))
          : Optional.empty();
    }
    List<?> values =
        isRecord && row != null ? (List<?>) row : Collections.nCopies(columns.size(), row);
    ByteString object =
        JsonDocuments.write(
            json -> {
              json.writeStartObject();
              writeKept(kept, json);
              ValueWriter.writeMembers(columns, values, json);
              json.writeEndObject();
            });
    return Optional.of(MapResult.ok(request, object, tag(values)));
  }

  /** A field that shares a column's name gets a prefix, so that neither is lost. */
  private void writeKept(Map<String, Json> kept, JsonGenerator json) throws IOException {
    for (Map.Entry<String, Json> field : kept.entrySet()) {
      String name = field.getKey();
      if (names.contains(name)) {
        do {
          name = "input_" + name;
        } while (names.contains(name) || kept.containsKey(name));
      }
      json.writeFieldName(name);
      ValueWriter.write(Scalar.JSON, field.getValue(), json);
    }
  }

  /** Data that spells {@code error} or Numaflow's drop tag must not act as one. */
  private @Nullable String tag(List<?> values) {
    Object value = tagColumn == NO_TAG ? null : values.get(tagColumn);
    if (value == null) {
      return null;
    }
    String tag = ValueWriter.text(value);
    return MapResult.isReserved(tag) ? names.get(tagColumn) + "=" + tag : tag;
  }

  private int tagColumn(String name) {
    int index = names.indexOf(name);
    if (index < 0) {
      throw new ConfigException(
          "--tag names no column of the result; there are " + String.join(", ", names));
    }
    SqlType type = columns.get(index).type();
    if (!JsonShape.of(type).isToken() || JsonShape.isBytes(type)) {
      throw new ConfigException("--tag cannot use " + name + ", which is " + type.sql());
    }
    return index;
  }
}
