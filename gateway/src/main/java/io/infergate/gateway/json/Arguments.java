package io.infergate.gateway.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.google.protobuf.ByteString;
import io.infergate.api.Fault;
import io.infergate.api.Image;
import io.infergate.api.UdfException;
import io.infergate.gateway.function.Parameter;
import io.infergate.gateway.function.SqlFunction;
import io.infergate.gateway.json.ValueReader.Mismatch;
import io.infergate.gateway.type.SqlType.Scalar;
import io.infergate.gateway.type.Values;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a function's arguments from JSON, texts and bare bytes. As on the call path, a {@link
 * UdfException} stands in for an argument that is unusable, and fails only its own row.
 */
public final class Arguments {
  private Arguments() {}

  /** Starts on the value's first token and stops on its last, whether it fits or not. */
  public static @Nullable Object fromJson(Parameter parameter, JsonParser parser)
      throws IOException {
    JsonStreamContext context = parser.getParsingContext();
    int depth = context.getNestingDepth() - (parser.currentToken().isStructStart() ? 1 : 0);
    try {
      return ValueReader.read(parameter.type(), parser);
    } catch (Mismatch mismatch) {
      while (parser.getParsingContext().getNestingDepth() > depth) {
        parser.nextToken();
      }
      return unusable(parameter, mismatch.getMessage());
    }
  }

  /** Bytes as they are, or text in UTF-8. */
  public static Object fromBytes(Parameter parameter, ByteString bytes) {
    if (parameter.type() == Scalar.VARCHAR) {
      return bytes.isValidUtf8() ? bytes.toStringUtf8() : unusable(parameter, "expected UTF-8");
    }
    return parameter.type() == Scalar.IMAGE ? Image.of(bytes.toByteArray()) : bytes.toByteArray();
  }

  /** Constants by name, each written as in JSON but without a string's quotes. A bad one throws. */
  public static Map<String, @Nullable Object> fromTexts(
      SqlFunction function, Map<String, String> texts) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    texts.forEach(
        (name, text) -> {
          Parameter parameter =
              named(function, name)
                  .orElseThrow(
                      () ->
                          new UdfException(
                              Fault.BAD_REQUEST,
                              "there is no argument '%s' in %s"
                                  .formatted(name, function.signature())));
          Object value = fromText(parameter, text);
          if (value instanceof UdfException failure) {
            throw new UdfException(Fault.BAD_REQUEST, failure.getMessage());
          }
          values.put(name, value);
        });
    return values;
  }

  public static Optional<Parameter> named(SqlFunction function, String name) {
    return function.parameters().stream().filter(each -> each.name().equals(name)).findFirst();
  }

  /** One row, up to the last argument given. One left out before that takes its default. */
  public static @Nullable Object[] inOrder(
      SqlFunction function, Map<String, @Nullable Object> given, Fault ifMissing) {
    List<Parameter> parameters = function.parameters();
    int arity = parameters.size();
    while (arity > 0
        && parameters.get(arity - 1).optional()
        && !given.containsKey(parameters.get(arity - 1).name())) {
      arity--;
    }
    @Nullable Object[] row = new Object[arity];
    for (int i = 0; i < arity; i++) {
      Parameter parameter = parameters.get(i);
      if (given.containsKey(parameter.name())) {
        row[i] = given.get(parameter.name());
      } else if (parameter.defaultText() != null) {
        row[i] = Values.parse(parameter.type(), parameter.defaultText());
      } else {
        throw new UdfException(
            ifMissing,
            "the argument %s is missing from %s".formatted(parameter.name(), function.signature()));
      }
    }
    return row;
  }

  /** Rows of {@code arity} arguments as the columns that a call takes. */
  public static List<@Nullable Object[]> columns(List<@Nullable Object[]> rows, int arity) {
    return IntStream.range(0, arity)
        .<@Nullable Object[]>mapToObj(i -> rows.stream().map(row -> row[i]).toArray())
        .toList();
  }

  private static @Nullable Object fromText(Parameter parameter, String text) {
    if (JsonShape.of(parameter.type()).isToken()) {
      try {
        return ValueReader.scalar(parameter.type(), text);
      } catch (Mismatch mismatch) {
        return unusable(parameter, mismatch.getMessage());
      }
    }
    return JsonDocuments.read(
            ByteString.copyFromUtf8(text),
            "argument " + parameter.name(),
            Fault.BAD_REQUEST,
            parser -> Optional.ofNullable(fromJson(parameter, parser)))
        .orElse(null);
  }

  private static UdfException unusable(Parameter parameter, @Nullable String cause) {
    return new UdfException(Fault.BAD_INPUT, "argument " + parameter.name() + ": " + cause);
  }
}
