package io.infergate.gateway.flight;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.infergate.gateway.arrow.ArrowTypes;
import io.infergate.gateway.flight.ipc.FlightData;
import io.infergate.gateway.function.Form;
import io.infergate.gateway.grpc.GrpcCall;
import io.infergate.gateway.testing.Batches;
import io.infergate.gateway.testing.TestServer;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.flight.impl.Flight;
import org.apache.arrow.vector.VectorSchemaRoot;

/** A DoExchange in plain HTTP/2, for sending what no Flight client would. */
final class RawCall implements AutoCloseable {
  record Outcome(int status, String message) {}

  private static final Vertx VERTX = Vertx.vertx();

  private final HttpClient client =
      VERTX.createHttpClient(
          new HttpClientOptions()
              .setProtocolVersion(HttpVersion.HTTP_2)
              .setHttp2ClearTextUpgrade(false));
  private final HttpClientRequest request;
  private final CompletableFuture<Void> headers = new CompletableFuture<>();
  private final CompletableFuture<Outcome> outcome = new CompletableFuture<>();
  private volatile boolean paused;

  RawCall(TestServer server) {
    request =
        client
            .request(
                HttpMethod.POST,
                server.server.port(),
                "127.0.0.1",
                "/arrow.flight.protocol.FlightService/DoExchange")
            .await()
            .putHeader("content-type", "application/grpc")
            .setChunked(true);
    request.response().onSuccess(this::listen).onFailure(outcome::completeExceptionally);
  }

  /** The gRPC frames of a good exchange: its descriptor, its schema and one batch. */
  static List<byte[]> messages(TestServer server, String handler, List<List<Object>> rows) {
    Form form = server.catalogue.resolve(handler.replace("risingwave/", ""));
    try (var root =
        VectorSchemaRoot.create(Batches.schema(form, new ArrowTypes()), server.allocator)) {
      Batches.fill(root, form, rows);
      var descriptor =
          Flight.FlightData.newBuilder()
              .setFlightDescriptor(Flight.FlightDescriptor.newBuilder().addPath(handler));
      return new ArrayList<>(
          List.of(
              frame(descriptor.build()),
              bytes(FlightData.frame(root.getSchema())),
              bytes(FlightData.frame(root))));
    }
  }

  static byte[] frame(Flight.FlightData data) {
    return bytes(GrpcCall.frame(data.getSerializedSize()).put(data.toByteArray()));
  }

  static byte[] bytes(ByteBuffer frame) {
    byte[] bytes = new byte[frame.capacity()];
    frame.get(0, bytes);
    return bytes;
  }

  void pause() {
    paused = true;
  }

  void send(List<byte[]> frames) {
    Buffer all = Buffer.buffer();
    frames.forEach(all::appendBytes);
    request.end(all);
  }

  /** Sends these bytes and stays silent. */
  void begin(List<byte[]> frames) {
    frames.forEach(frame -> request.write(Buffer.buffer(frame)));
  }

  void abort(boolean dropConnection) {
    if (dropConnection) {
      request.connection().close();
    } else {
      request.reset(8);
    }
  }

  CompletableFuture<Void> headers() {
    return headers;
  }

  CompletableFuture<Outcome> outcome() {
    return outcome;
  }

  @Override
  public void close() {
    client.close().await();
  }

  private void listen(HttpClientResponse response) {
    if (paused) {
      response.pause();
    }
    response.exceptionHandler(outcome::completeExceptionally);
    response.endHandler(
        unused -> {
          var metadata =
              response.headers().contains("grpc-status") ? response.headers() : response.trailers();
          String message = Objects.requireNonNullElse(metadata.get("grpc-message"), "");
          outcome.complete(
              new Outcome(
                  Integer.parseInt(metadata.get("grpc-status")),
                  URLDecoder.decode(message, UTF_8)));
        });
    headers.complete(null);
  }
}
