package io.infergate.gateway.server;

import io.infergate.gateway.config.Config;
import io.infergate.gateway.flight.FlightService;
import io.infergate.gateway.grpc.GrpcCall;
import io.infergate.gateway.grpc.GrpcStatus;
import io.infergate.gateway.http.HttpApi;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;

/** Sends each request on the one port to Flight, the JSON API or the health checks. */
record Routes(
    Config config,
    FlightService flight,
    HttpApi http,
    BufferAllocator allocator,
    Readiness readiness)
    implements Handler<HttpServerRequest> {

  @Override
  public void handle(HttpServerRequest request) {
    if (request.version() == HttpVersion.HTTP_2 && GrpcCall.isGrpc(request)) {
      grpc(request);
      return;
    }
    switch (String.valueOf(request.path())) {
      case "/health/live" -> reply(request, 200, "live");
      case "/health/ready" -> {
        Optional<String> obstacle = readiness.obstacle();
        reply(request, obstacle.isEmpty() ? 200 : 503, obstacle.orElse("ready"));
      }
      default -> json(request);
    }
  }

  private void grpc(HttpServerRequest request) {
    GrpcCall call = new GrpcCall(request, allocator, config.limits().messageMib());
    if (new Access(config).isAuthorized(request)) {
      flight.handle(request.path(), call);
    } else {
      call.end(GrpcStatus.UNAUTHENTICATED, Access.SEND_TOKEN);
    }
  }

  private void json(HttpServerRequest request) {
    new Access(config)
        .refusal(request)
        .ifPresentOrElse(refusal -> refusal.send(request), () -> http.handle(request));
  }

  private static void reply(HttpServerRequest request, int status, String text) {
    request
        .response()
        .setStatusCode(status)
        .putHeader("content-type", "text/plain; charset=utf-8")
        .end(text + "\n");
  }
}
