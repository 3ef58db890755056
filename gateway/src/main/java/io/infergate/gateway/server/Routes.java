package io.infergate.gateway.server;

import com.google.protobuf.Int32Value;
import io.infergate.gateway.config.Config;
import io.infergate.gateway.flight.FlightService;
import io.infergate.gateway.grpc.GrpcCall;
import io.infergate.gateway.grpc.GrpcStatus;
import io.infergate.gateway.grpc.MessageMemory;
import io.infergate.gateway.http.HttpApi;
import io.infergate.gateway.http.HttpError;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import java.util.Optional;

/** Sends each request on the one port to Flight, the JSON API, the metrics or the health checks. */
record Routes(
    Config config,
    FlightService flight,
    HttpApi http,
    MessageMemory memory,
    Admission admission,
    Health health,
    Metrics metrics)
    implements Handler<HttpServerRequest> {
  private static final String HEALTH_CHECK = "/grpc.health.v1.Health/Check";
  private static final int SERVING = 1;
  private static final int NOT_SERVING = 2;

  @Override
  public void handle(HttpServerRequest request) {
    if (request.version() == HttpVersion.HTTP_2 && GrpcCall.isGrpc(request)) {
      grpc(request);
      return;
    }
    switch (String.valueOf(request.path())) {
      case "/health/live" -> report(request, health.whyNotLive(), "live");
      case "/health/ready" -> report(request, health.whyNotReady(), "ready");
      case "/metrics" -> guarded(request, () -> reply(request, 200, metrics.scrape().strip()));
      default -> guarded(request, () -> http.handle(request));
    }
  }

  private void grpc(HttpServerRequest request) {
    GrpcCall call = new GrpcCall(request, memory, config.limits().messageMib());
    Optional<HttpError> refusal = new Access(config).refusal(request);
    if (HEALTH_CHECK.equals(request.path())) {
      // A HealthCheckResponse is encoded as an Int32Value is.
      Int32Value status = Int32Value.of(health.whyNotReady().isEmpty() ? SERVING : NOT_SERVING);
      var unused = call.write(status).whenComplete((done, failure) -> call.end(failure));
    } else if (refusal.isPresent()) {
      call.end(GrpcStatus.UNAUTHENTICATED, String.valueOf(refusal.get().getMessage()));
    } else if (admission.admit(call)) {
      flight.handle(request.path(), call);
    }
  }

  private void guarded(HttpServerRequest request, Runnable answer) {
    new Access(config).refusal(request).ifPresentOrElse(refusal -> refusal.send(request), answer);
  }

  private static void report(HttpServerRequest request, Optional<String> obstacle, String fine) {
    reply(request, obstacle.isEmpty() ? 200 : 503, obstacle.orElse(fine));
  }

  private static void reply(HttpServerRequest request, int status, String text) {
    request
        .response()
        .setStatusCode(status)
        .putHeader("content-type", "text/plain; charset=utf-8")
        .end(text + "\n");
  }
}
