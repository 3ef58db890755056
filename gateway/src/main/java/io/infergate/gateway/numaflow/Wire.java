package io.infergate.gateway.numaflow;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.UnsafeByteOperations;
import com.google.protobuf.WireFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** The field numbers of Numaflow's {@code map.v1} messages, and access to fields by number. */
final class Wire {
  /** What Numaflow's client sends or accepts at most in one gRPC message. */
  static final int MOST_MEBIBYTES = 64;

  // MapRequest and MapResponse
  static final int REQUEST = 1;
  static final int RESULTS = 1;
  static final int ID = 2;
  static final int HANDSHAKE = 3;
  static final int STATUS = 4;

  // Request and Result
  static final int KEYS = 1;
  static final int VALUE = 2;
  static final int TAGS = 3;
  static final int RESULT_METADATA = 4;
  static final int REQUEST_METADATA = 6;

  // Metadata, its KeyValueGroup, and an entry of any map
  static final int USER_METADATA = 3;
  static final int GROUP_ENTRIES = 1;
  static final int ENTRY_KEY = 1;
  static final int ENTRY_VALUE = 2;

  /** A Handshake, TransmissionStatus or ReadyResponse whose one boolean is true. */
  static final ByteString TRUE = ByteString.copyFrom(new byte[] {1 << 3, 1});

  private Wire() {}

  /** A field of bytes, text or a message. Large content is linked, not copied. */
  static ByteString field(int number, ByteString content) {
    byte[] header =
        new byte
            [CodedOutputStream.computeTagSize(number)
                + CodedOutputStream.computeUInt32SizeNoTag(content.size())];
    try {
      CodedOutputStream out = CodedOutputStream.newInstance(header);
      out.writeTag(number, WireFormat.WIRETYPE_LENGTH_DELIMITED);
      out.writeUInt32NoTag(content.size());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return UnsafeByteOperations.unsafeWrap(header).concat(content);
  }

  static ByteString repeated(int number, List<ByteString> contents) {
    ByteString fields = ByteString.EMPTY;
    for (ByteString content : contents) {
      fields = fields.concat(field(number, content));
    }
    return fields;
  }

  /** Each occurrence of a field of bytes, text or a message, as a view of {@code message}. */
  static List<ByteString> all(ByteString message, int number) throws IOException {
    List<ByteString> found = new ArrayList<>(1);
    CodedInputStream in = message.newCodedInput();
    in.enableAliasing(true);
    for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
      if (tag == (number << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED)) {
        found.add(in.readBytes());
      } else {
        in.skipField(tag);
      }
    }
    return found;
  }

  static ByteString last(ByteString message, int number) throws IOException {
    List<ByteString> found = all(message, number);
    return found.isEmpty() ? ByteString.EMPTY : found.get(found.size() - 1);
  }

  /** The one boolean of the message in a field. */
  static boolean flag(ByteString message, int number) throws IOException {
    return last(message, number).startsWith(TRUE);
  }
}
