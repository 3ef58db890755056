package io.infergate.gateway.server;

import com.google.protobuf.Int32Value;
import io.infergate.gateway.config.Config;
import io.infergate.gateway.flight.FlightService;
import io.infergate.gateway.grpc.GrpcCall;
import io.infergate.gateway.grpc.GrpcReplies;
import io.infergate.gateway.grpc.GrpcStatus;
import io.infergate.gateway.http.HttpApi;
import io.infergate.gateway.http.HttpError;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import java.util.Optional;

/** Sends each request on the one port to Flight, the JSON API, the metrics or the health checks. */
record Routes(
    Config config,
    FlightService flight,
    HttpApi http,
    Connections connections,
    Admission admission,
    Health health,
    Metrics metrics)
    implements Handler<HttpServerRequest> {
  private static final String HEALTH_CHECK = "/grpc.health.v1.Health/Check";
  private static final int SERVING = 1;
  private static final int NOT_SERVING = 2;

  @Override
  public void handle(HttpServerRequest request) {
    Optional<String> crowding = connections.refusal(request.connection());
    if (request.version() == HttpVersion.HTTP_2 && GrpcCall.isGrpc(request)) {
      grpc(request, crowding);
    } else {
      plain(request, crowding);
    }
    if (crowding.isPresent()) {
      request.connection().shutdown();
    }
  }

  private void plain(HttpServerRequest request, Optional<String> crowding) {
    Optional<HttpError> refusal = new Access(config).refusal(request);
    String path = request.path();
    if ("/health/live".equals(path)) {
      report(request, health.whyNotLive(), "live");
    } else if ("/health/ready".equals(path)) {
      report(request, health.whyNotReady(), "ready");
    } else if (refusal.isPresent()) {
      refusal.get().send(request);
    } else if ("/metrics".equals(path)) {
      metrics.send(request);
    } else if (crowding.isPresent()) {
      new HttpError(503, "overload", crowding.get()).send(request);
    } else {
      http.handle(request);
    }
  }

  private void grpc(HttpServerRequest request, Optional<String> crowding) {
    HttpServerResponse response = request.response();
    Optional<HttpError> refusal = new Access(config).refusal(request);
    if (HEALTH_CHECK.equals(request.path())) {
      // A HealthCheckResponse is encoded as an Int32Value is.
      GrpcReplies.answer(
          response, Int32Value.of(health.whyNotReady().isEmpty() ? SERVING : NOT_SERVING));
    } else if (refusal.isPresent()) {
      GrpcReplies.end(
          response, GrpcStatus.UNAUTHENTICATED, String.valueOf(refusal.get().getMessage()));
    } else if (crowding.isPresent()) {
      GrpcReplies.end(response, GrpcStatus.UNAVAILABLE, crowding.get());
    } else {
      admission.admit(request).ifPresent(call -> flight.handle(request.path(), call));
    }
  }

  private static void report(HttpServerRequest request, Optional<String> obstacle, String fine) {
    request
        .response()
        .setStatusCode(obstacle.isEmpty() ? 200 : 503)
        .putHeader("content-type", "text/plain; charset=utf-8")
        .end(obstacle.orElse(fine) + "\n");
  }
}
