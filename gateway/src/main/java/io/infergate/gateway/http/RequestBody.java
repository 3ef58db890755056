package io.infergate.gateway.http;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.base.Splitter;
import com.google.protobuf.ByteString;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.function.Parameter;
import io.infergate.gateway.function.SqlFunction;
import io.infergate.gateway.json.Arguments;
import io.infergate.gateway.json.JsonDocuments;
import io.infergate.gateway.json.JsonShape;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a POST holds: rows in JSON, or one image with its other arguments in the query. */
record RequestBody(
    @Nullable String contentType, @Nullable String query, ByteString bytes, Lease lease) {
  static final int MOST_ROWS = 100_000;
  private static final String SHAPE = "the body must be {\"rows\": [[argument, ...], ...]}";

  /** Rows that all have {@code arity} arguments. */
  record Rows(List<@Nullable Object[]> rows, int arity) {}

  /** The parameter that a bare body fills: the first that takes bytes. */
  static Optional<Parameter> bareParameter(SqlFunction function) {
    return function.parameters().stream().filter(p -> JsonShape.isBytes(p.type())).findFirst();
  }

  Rows rows(SqlFunction function) {
    Optional<Parameter> bare = bareParameter(function);
    if (bare.isPresent() && !isJson()) {
      return bareRow(function, bare.get());
    }
    if (query != null && !query.isEmpty()) {
      throw bad("with a JSON body, all arguments go in its rows and none in the query");
    }
    return JsonDocuments.read(
        bytes, "the body", Fault.BAD_REQUEST, parser -> readDocument(function, parser));
  }

  /** Left to itself, curl calls any body a form, and then only its first byte can tell. */
  private boolean isJson() {
    String type = contentType == null ? "" : contentType.toLowerCase(Locale.ROOT);
    if (type.startsWith("multipart/")) {
      throw new HttpError(415, "bad_request", "send the image itself as the body, not in a form");
    }
    if (type.startsWith("image/") || type.startsWith("application/octet-stream")) {
      return false;
    }
    String start = bytes.substring(0, Math.min(bytes.size(), 64)).toStringUtf8();
    return type.startsWith(HttpApi.JSON) || start.stripLeading().startsWith("{");
  }

  private Rows bareRow(SqlFunction function, Parameter bare) {
    lease.addRow();
    Map<String, @Nullable Object> given = Arguments.fromTexts(function, queryArguments());
    if (given.containsKey(bare.name())) {
      throw bad("the body is the argument " + bare.name() + ", so the query cannot give it");
    }
    given.put(bare.name(), Arguments.fromBytes(bare, bytes));
    @Nullable Object[] row = Arguments.inOrder(function, given, Fault.BAD_REQUEST);
    return new Rows(List.<Object[]>of(row), row.length);
  }

  private Map<String, String> queryArguments() {
    Map<String, String> texts = new LinkedHashMap<>();
    for (String pair : Splitter.on('&').omitEmptyStrings().split(query == null ? "" : query)) {
      List<String> parts = Splitter.on('=').limit(2).splitToList(pair);
      if (parts.size() < 2 || texts.put(decode(parts.get(0)), decode(parts.get(1))) != null) {
        throw bad("the query must give each argument once, as name=value");
      }
    }
    return texts;
  }

  /** Decoding straight to UTF-8 would replace bad bytes, and so change the argument. */
  private static String decode(String encoded) {
    try {
      String octets = URLDecoder.decode(encoded, StandardCharsets.ISO_8859_1);
      ByteString text = ByteString.copyFrom(octets, StandardCharsets.ISO_8859_1);
      if (text.isValidUtf8()) {
        return text.toStringUtf8();
      }
    } catch (IllegalArgumentException e) {
      throw bad("the query has a % that starts no escape; write it as %25");
    }
    throw bad("the query is not UTF-8");
  }

  private Rows readDocument(SqlFunction function, JsonParser parser) throws IOException {
    if (!parser.isExpectedStartObjectToken()
        || !"rows".equals(parser.nextFieldName())
        || parser.nextToken() != JsonToken.START_ARRAY) {
      throw bad(SHAPE);
    }
    List<@Nullable Object[]> rows = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      if (rows.size() == MOST_ROWS) {
        throw HttpError.tooLarge("the body has more than " + MOST_ROWS + " rows");
      }
      lease.addRow();
      @Nullable Object[] row = readRow(function, parser, rows.size() + 1);
      rows.add(row);
      if (row.length != rows.get(0).length) {
        throw badRow(rows.size(), "has another number of arguments than row 1");
      }
    }
    if (parser.nextToken() != JsonToken.END_OBJECT) {
      throw bad(SHAPE + ", with no other key");
    }
    return new Rows(rows, rows.isEmpty() ? function.requiredArity() : rows.get(0).length);
  }

  private static @Nullable Object[] readRow(SqlFunction function, JsonParser parser, int number)
      throws IOException {
    if (!parser.isExpectedStartArrayToken()) {
      throw badRow(number, "must be an array of arguments");
    }
    @Nullable Object[] row = new Object[function.parameters().size()];
    int count = 0;
    for (; parser.nextToken() != JsonToken.END_ARRAY; count++) {
      if (count == row.length) {
        throw badRow(number, "has too many arguments for " + function.signature());
      }
      row[count] = Arguments.fromJson(function.parameters().get(count), parser);
    }
    if (count < function.requiredArity()) {
      throw badRow(number, "has too few arguments for " + function.signature());
    }
    return Arrays.copyOf(row, count);
  }

  private static HttpError badRow(int number, String problem) {
    return new HttpError(400, "bad_request", "row " + number + " " + problem, number);
  }

  private static UdfException bad(String message) {
    return new UdfException(Fault.BAD_REQUEST, message);
  }
}
