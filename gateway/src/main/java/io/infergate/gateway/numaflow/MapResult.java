package io.infergate.gateway.numaflow;

import com.google.common.base.Ascii;
import com.google.protobuf.ByteString;
import io.infergate.api.UdfException;
import io.infergate.gateway.json.JsonDocuments;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Encodes a MapResponse's {@code results} field, with the request's keys and user metadata. */
final class MapResult {
  private static final String OK = "ok";
  private static final String ERROR = "error";
  private static final String NUMAFLOWS_OWN = "U+005C__";
  private static final String DROP = NUMAFLOWS_OWN + "DROP__";
  private static final String METADATA_GROUP = "infergate";

  private MapResult() {}

  /** Whether a tag already means something to the gateway or to Numaflow. */
  static boolean isReserved(String tag) {
    return tag.equals(OK) || tag.equals(ERROR) || tag.startsWith(NUMAFLOWS_OWN);
  }

  /** Whether Numaflow would accept a response to this request with results of this size. */
  static boolean fits(MapRequest request, long resultBytes) {
    int idHeader = 6;
    return resultBytes + idHeader + request.id().size() <= Wire.MOST_MEBIBYTES << 20;
  }

  static ByteString ok(MapRequest request, ByteString value, @Nullable String tag) {
    List<String> tags = tag == null ? List.of(OK) : List.of(OK, tag);
    return encode(request.keys(), value, tags, request.userMetadata());
  }

  static ByteString drop(MapRequest request) {
    return encode(request.keys(), ByteString.EMPTY, List.of(DROP), List.of());
  }

  /** The fullest report that Numaflow would accept: a response that it refuses is sent for ever. */
  static ByteString error(MapRequest request, String function, UdfException cause) {
    ByteString whole = error(request, report(function, cause, request.value()), List.of());
    if (fits(request, whole.size())) {
      return whole;
    }
    // Too large for base64, so the payload stays the value and the report goes beside it.
    ByteString report = report(function, cause, null);
    ByteString group = Wire.field(Wire.GROUP_ENTRIES, entry(ERROR, report));
    ByteString beside = error(request, request.value(), List.of(entry(METADATA_GROUP, group)));
    return fits(request, beside.size())
        ? beside
        : encode(List.of(), report, List.of(ERROR), List.of());
  }

  private static ByteString error(MapRequest request, ByteString value, List<ByteString> groups) {
    List<ByteString> metadata = new ArrayList<>(request.userMetadata());
    metadata.addAll(groups);
    return encode(request.keys(), value, List.of(ERROR), metadata);
  }

  private static ByteString report(
      String function, UdfException cause, @Nullable ByteString payload) {
    return JsonDocuments.write(
        json -> {
          json.writeStartObject();
          json.writeStringField("error", Ascii.truncate(cause.getMessage(), 4000, "..."));
          json.writeStringField("fault", cause.fault().name().toLowerCase(Locale.ROOT));
          json.writeStringField("function", function);
          if (payload != null) {
            json.writeBinaryField("payload", payload.toByteArray());
          }
          json.writeEndObject();
        });
  }

  private static ByteString entry(String key, ByteString value) {
    return Wire.field(Wire.ENTRY_KEY, ByteString.copyFromUtf8(key))
        .concat(Wire.field(Wire.ENTRY_VALUE, value));
  }

  private static ByteString encode(
      List<ByteString> keys, ByteString value, List<String> tags, List<ByteString> userMetadata) {
    ByteString result = Wire.repeated(Wire.KEYS, keys).concat(Wire.field(Wire.VALUE, value));
    for (String tag : tags) {
      result = result.concat(Wire.field(Wire.TAGS, ByteString.copyFromUtf8(tag)));
    }
    if (!userMetadata.isEmpty()) {
      ByteString metadata = Wire.repeated(Wire.USER_METADATA, userMetadata);
      result = result.concat(Wire.field(Wire.RESULT_METADATA, metadata));
    }
    return Wire.field(Wire.RESULTS, result);
  }
}
