package io.infergate.gateway.numaflow;

import com.google.protobuf.ByteString;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import java.io.IOException;
import java.util.List;

/**
 * What the gateway uses of a {@code map.v1.MapRequest}. Whatever it only sends back stays in bytes.
 *
 * @param userMetadata the encoded entries of that map
 */
record MapRequest(
    Kind kind,
    ByteString id,
    List<ByteString> keys,
    ByteString value,
    List<ByteString> userMetadata) {

  enum Kind {
    HANDSHAKE,
    MESSAGE,
    END_OF_BATCH
  }

  static MapRequest parse(ByteString encoded) {
    try {
      ByteString request = Wire.last(encoded, Wire.REQUEST);
      Kind kind =
          Wire.flag(encoded, Wire.HANDSHAKE)
              ? Kind.HANDSHAKE
              : Wire.flag(encoded, Wire.STATUS) ? Kind.END_OF_BATCH : Kind.MESSAGE;
      return new MapRequest(
          kind,
          Wire.last(encoded, Wire.ID),
          Wire.all(request, Wire.KEYS),
          Wire.last(request, Wire.VALUE),
          Wire.all(Wire.last(request, Wire.REQUEST_METADATA), Wire.USER_METADATA));
    } catch (IOException e) {
      throw new UdfException(Fault.BAD_REQUEST, "malformed MapRequest: " + e.getMessage(), e);
    }
  }
}
