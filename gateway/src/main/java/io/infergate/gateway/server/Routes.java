package io.infergate.gateway.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.infergate.gateway.config.Config;
import io.infergate.gateway.flight.FlightService;
import io.infergate.gateway.grpc.GrpcCall;
import io.infergate.gateway.grpc.GrpcStatus;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import java.security.MessageDigest;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;

/** Sends each request on the one port to Flight or to the health checks. */
record Routes(Config config, FlightService flight, BufferAllocator allocator, Readiness readiness)
    implements Handler<HttpServerRequest> {
  private static final String BEARER = "Bearer ";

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
      default ->
          reply(request, 404, "this port serves Arrow Flight, /health/live and /health/ready");
    }
  }

  private void grpc(HttpServerRequest request) {
    GrpcCall call = new GrpcCall(request, allocator, config.limits().messageMib());
    if (isAuthorized(request)) {
      flight.handle(request.path(), call);
    } else {
      call.end(
          GrpcStatus.UNAUTHENTICATED,
          "send the gateway's auth.token in the header 'authorization: Bearer TOKEN'");
    }
  }

  private boolean isAuthorized(HttpServerRequest request) {
    Optional<String> token = config.auth().token();
    if (token.isEmpty()) {
      return true;
    }
    String header = request.getHeader("authorization");
    return header != null
        && header.regionMatches(true, 0, BEARER, 0, BEARER.length())
        && MessageDigest.isEqual(
            header.substring(BEARER.length()).getBytes(UTF_8), token.get().getBytes(UTF_8));
  }

  private static void reply(HttpServerRequest request, int status, String text) {
    request
        .response()
        .setStatusCode(status)
        .putHeader("content-type", "text/plain; charset=utf-8")
        .end(text + "\n");
  }
}
