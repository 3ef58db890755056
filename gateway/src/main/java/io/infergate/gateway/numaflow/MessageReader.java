package io.infergate.gateway.numaflow;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.protobuf.ByteString;
import io.infergate.api.Fault;
import io.infergate.api.Json;
import io.infergate.api.UdfException;
import io.infergate.gateway.config.Config;
import io.infergate.gateway.function.Parameter;
import io.infergate.gateway.function.SqlFunction;
import io.infergate.gateway.json.Arguments;
import io.infergate.gateway.json.JsonDocuments;
import io.infergate.gateway.json.JsonShape;
import io.infergate.gateway.type.SqlType.Scalar;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns a message's value into a row of arguments. Whatever it throws is the message's fault. */
final class MessageReader {
  /** A row of arguments, and the fields to add to each of its results. */
  @SuppressWarnings("ArrayRecordComponent") // The call path takes arrays.
  record Input(@Nullable Object[] arguments, Map<String, Json> kept) {}

  private final SqlFunction function;
  private final Map<String, @Nullable Object> constants;
  private final @Nullable Parameter bare;
  private final boolean keepsInput;
  private final int mostMebibytes;

  MessageReader(SqlFunction function, Config.Numaflow settings, int mostMebibytes) {
    this.function = function;
    this.constants = Arguments.fromTexts(function, settings.args());
    this.keepsInput = settings.keepInput();
    this.mostMebibytes = mostMebibytes;
    List<Parameter> left =
        function.parameters().stream()
            .filter(parameter -> !parameter.optional() && !constants.containsKey(parameter.name()))
            .toList();
    boolean isBare =
        left.size() == 1
            && (left.get(0).type() == Scalar.VARCHAR || JsonShape.isBytes(left.get(0).type()));
    this.bare = isBare && !settings.json() && !keepsInput ? left.get(0) : null;
    if (bare != null) {
      read(ByteString.EMPTY); // A gap among the constants should stop start-up, not every message.
    }
  }

  Input read(ByteString value) {
    if (value.size() > (long) mostMebibytes << 20) {
      throw bad("the message is over limits.message_mib, which is " + mostMebibytes);
    }
    Map<String, @Nullable Object> given = new HashMap<>(constants);
    Map<String, Json> kept = Map.of();
    if (bare != null) {
      given.put(bare.name(), Arguments.fromBytes(bare, value));
    } else {
      kept =
          JsonDocuments.read(
              value, "the message", Fault.BAD_INPUT, parser -> readFields(parser, given));
    }
    return new Input(Arguments.inOrder(function, given, Fault.BAD_INPUT), kept);
  }

  /** Adds the arguments to {@code given}, and returns the other fields if they are wanted. */
  private Map<String, Json> readFields(JsonParser parser, Map<String, @Nullable Object> given)
      throws IOException {
    if (!parser.isExpectedStartObjectToken()) {
      throw bad("the message must be a JSON object with the arguments of " + function.signature());
    }
    Map<String, Json> kept = new LinkedHashMap<>();
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      String name = parser.currentName();
      parser.nextToken();
      Optional<Parameter> parameter =
          constants.containsKey(name) ? Optional.empty() : Arguments.named(function, name);
      if (parameter.isPresent() ? given.containsKey(name) : kept.containsKey(name)) {
        throw bad("a key occurs twice in the message");
      } else if (parameter.isPresent()) {
        given.put(name, Arguments.fromJson(parameter.get(), parser));
      } else if (keepsInput) {
        kept.put(name, JsonDocuments.capture(parser));
      } else {
        parser.skipChildren();
      }
    }
    return kept;
  }

  private static UdfException bad(String message) {
    return new UdfException(Fault.BAD_INPUT, message);
  }
}
