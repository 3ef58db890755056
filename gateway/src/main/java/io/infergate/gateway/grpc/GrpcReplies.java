package io.infergate.gateway.grpc;

import com.google.common.net.PercentEscaper;
import com.google.protobuf.MessageLite;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;

/** Ends gRPC responses. A call that gets one of these and no {@link GrpcCall} buffers no input. */
public final class GrpcReplies {
  private static final PercentEscaper STATUS_TEXT = new PercentEscaper(" -_.,:;'()[]<>/=", false);
  // Clients drop a call whose trailers pass 8 KiB, and escaping can make a character 9 bytes.
  private static final int MOST_STATUS_CHARACTERS = 700;

  private GrpcReplies() {}

  public static void answer(HttpServerResponse response, MessageLite message) {
    start(response).write(Buffer.buffer(GrpcCall.frame(message).array()));
    end(response, GrpcStatus.OK, "");
  }

  public static void end(HttpServerResponse response, GrpcStatus status, String message) {
    // Before any headers, gRPC wants the status in the one and only header block.
    var metadata = response.headWritten() ? response.trailers() : start(response).headers();
    metadata.set("grpc-status", String.valueOf(status.code));
    if (!message.isEmpty()) {
      metadata.set("grpc-message", statusText(message));
    }
    response.end();
  }

  static HttpServerResponse start(HttpServerResponse response) {
    return response.putHeader("content-type", "application/grpc");
  }

  private static String statusText(String message) {
    StringBuilder text = new StringBuilder();
    message
        .codePoints()
        .limit(MOST_STATUS_CHARACTERS)
        .forEach(c -> text.appendCodePoint(Character.getType(c) == Character.SURROGATE ? '?' : c));
    return STATUS_TEXT.escape(text.toString());
  }
}
