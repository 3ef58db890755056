package io.infergate.gateway.http;

import io.infergate.api.Caller;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.call.FailedRow;
import io.infergate.gateway.call.FailureLog;
import io.infergate.gateway.json.JsonDocuments;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import java.util.Locale;

/** A failure as HTTP reports it: a status, and JSON that names the cause and any row. */
public final class HttpError extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final int NO_ROW = 0;

  private final int status;
  private final String fault;
  private final long row;

  public HttpError(int status, String fault, String message) {
    this(status, fault, message, NO_ROW);
  }

  HttpError(int status, String fault, String message, long row) {
    super(message, null, false, false);
    this.status = status;
    this.fault = fault;
    this.row = row;
  }

  static HttpError tooLarge(String message) {
    return new HttpError(413, "too_large", message);
  }

  static HttpError of(Throwable failure, Caller caller) {
    UdfException cause = UdfException.from(failure, Fault.INTERNAL);
    if (cause.getCause() instanceof HttpError known) {
      return known;
    }
    FailureLog.add(caller, cause);
    return new HttpError(
        status(cause.fault()),
        cause.fault().name().toLowerCase(Locale.ROOT),
        cause.getMessage(),
        FailedRow.of(cause).map(FailedRow::number).orElse((long) NO_ROW));
  }

  /** Answers the request. Whatever is left of its body is dropped as it arrives. */
  public void send(HttpServerRequest request) {
    HttpServerResponse response = request.response().setStatusCode(status);
    if (status == 503) {
      response.putHeader("retry-after", "1");
    } else if (status == 401) {
      response.putHeader("www-authenticate", "Bearer");
    }
    // Such a client may never send its body, and then its next request would be taken for it.
    if (request.version() == HttpVersion.HTTP_1_1 && request.headers().contains("expect")) {
      response.putHeader("connection", "close");
    }
    response.putHeader("content-type", HttpApi.JSON).end(body());
  }

  private Buffer body() {
    return Buffer.buffer(
        JsonDocuments.write(
                json -> {
                  json.writeStartObject();
                  json.writeStringField("error", getMessage());
                  json.writeStringField("fault", fault);
                  if (row != NO_ROW) {
                    json.writeNumberField("row", row);
                  }
                  json.writeEndObject();
                })
            .toByteArray());
  }

  private static int status(Fault fault) {
    return switch (fault) {
      case BAD_REQUEST -> 400;
      case UNKNOWN_FUNCTION -> 404;
      case BAD_INPUT -> 422;
      case FUNCTION, INTERNAL -> 500;
      case OVERLOAD, UNREACHABLE, MODEL_UNAVAILABLE, CANCELLED -> 503;
      case TIMEOUT -> 504;
    };
  }
}
