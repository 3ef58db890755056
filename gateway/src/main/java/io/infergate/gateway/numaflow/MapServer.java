package io.infergate.gateway.numaflow;

import com.google.protobuf.BoolValue;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.call.CallPath;
import io.infergate.gateway.config.Config;
import io.infergate.gateway.config.ConfigException;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.function.SqlFunction;
import io.infergate.gateway.grpc.GrpcCall;
import io.infergate.gateway.grpc.GrpcReplies;
import io.infergate.gateway.grpc.GrpcStatus;
import io.infergate.gateway.http.HttpError;
import io.infergate.gateway.limit.MessageMemory;
import io.infergate.gateway.server.Access;
import io.infergate.gateway.server.Metrics;
import io.infergate.gateway.server.Transport;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.SocketAddress;
import java.net.InetSocketAddress;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One function as a Numaflow map UDF: the {@code map.v1.Map} service on a Unix socket. */
public final class MapServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(MapServer.class);
  private static final String SERVICE = "/map.v1.Map/";

  private final Config config;
  private final Mapping mapping;
  private final CallPath callPath;
  private final Metrics metrics;
  private final MessageCounts counts;
  private final SocketFolder folder;
  // Numaflow opens one connection.
  private final Vertx vertx = Transport.vertx(1);
  private final MessageMemory memory = new MessageMemory(Long.MAX_VALUE);
  private final Set<MapStream> streams = ConcurrentHashMap.newKeySet();
  private final CountDownLatch closed = new CountDownLatch(1);
  private @Nullable HttpServer listener;
  private @Nullable HttpServer scrapes;
  private volatile boolean ready;
  private volatile boolean stopping;

  private MapServer(Config config, Mapping mapping, CallPath callPath, Vertex vertex) {
    this.config = config;
    this.mapping = mapping;
    this.callPath = callPath;
    this.metrics = new Metrics(vertex.labels());
    this.counts = new MessageCounts(mapping.form().name(), metrics.registry());
    callPath.observe(metrics);
    this.folder = new SocketFolder(config.numaflow().dir(), mapping.mode());
  }

  /** Returns once {@code load} has made the function ready and Numaflow has been told so. */
  public static MapServer start(
      Config config,
      Catalogue catalogue,
      CallPath callPath,
      Map<String, String> environment,
      Function<SqlFunction, CompletableFuture<Void>> load) {
    Mapping mapping = Mapping.of(config, catalogue);
    MapServer server = new MapServer(config, mapping, callPath, Vertex.of(environment));
    try {
      server.open();
      load.apply(mapping.form().function()).join();
      server.ready = true;
      server.folder.announce();
    } catch (RuntimeException e) {
      server.close();
      throw e instanceof CompletionException ? UdfException.from(e, Fault.MODEL_UNAVAILABLE) : e;
    }
    LOG.info(
        "ready: {} in {} mode on {}",
        mapping.form().name(),
        mapping.mode().name().toLowerCase(Locale.ROOT),
        server.folder.socket());
    return server;
  }

  /** The port of {@code /metrics}, which the system chose if the configured one is 0. */
  public OptionalInt metricsPort() {
    return scrapes == null ? OptionalInt.empty() : OptionalInt.of(scrapes.actualPort());
  }

  /** What {@code /metrics} shows, to which more may be added. */
  public MeterRegistry meters() {
    return metrics.registry();
  }

  /** Blocks until the server is closed. */
  public void await() throws InterruptedException {
    closed.await();
  }

  /** Takes no more messages, and gives those in flight a grace period to be answered. */
  @Override
  public synchronized void close() {
    if (stopping) {
      return;
    }
    stopping = true;
    streams.forEach(MapStream::stop);
    try {
      if (listener != null) {
        folder.clear();
        listener
            .shutdown(config.shutdown().graceSeconds(), TimeUnit.SECONDS)
            .otherwiseEmpty()
            .await();
      }
    } finally {
      vertx.close().await();
      closed.countDown();
    }
  }

  private void open() {
    folder.clear();
    listener = listen(SocketAddress.domainSocketAddress(folder.socket().toString()), this::route);
    if (config.numaflow().metricsPort().isPresent()) {
      InetSocketAddress address =
          new InetSocketAddress(
              new Access(config).address(), config.numaflow().metricsPort().get());
      scrapes = listen(SocketAddress.inetSocketAddress(address), this::scrape);
      LOG.info("metrics on {}:{}", config.host(), scrapes.actualPort());
    }
  }

  private HttpServer listen(SocketAddress address, Handler<HttpServerRequest> handler) {
    try {
      return Transport.httpServer(vertx)
          .requestHandler(handler)
          .listen(address)
          .toCompletionStage()
          .toCompletableFuture()
          .join();
    } catch (CompletionException e) {
      throw new ConfigException("cannot listen on %s: %s".formatted(address, e.getCause()), e);
    }
  }

  private void route(HttpServerRequest request) {
    switch (String.valueOf(request.path())) {
      case SERVICE + "MapFn" -> map(request);
      // A ReadyResponse is encoded as a BoolValue is.
      case SERVICE + "IsReady" ->
          GrpcReplies.answer(request.response(), BoolValue.of(ready && !stopping));
      default ->
          GrpcReplies.end(
              request.response(), GrpcStatus.UNIMPLEMENTED, "this socket serves map.v1.Map only");
    }
  }

  private void map(HttpServerRequest request) {
    // A lower limit is applied to the value, where it can be answered without ending the stream.
    int mostMebibytes = Math.max(Wire.MOST_MEBIBYTES, config.limits().messageMib());
    GrpcCall call = new GrpcCall(request, memory, mostMebibytes);
    MapStream stream = new MapStream(call, mapping, callPath, counts);
    streams.add(stream);
    var unused = call.ended().thenRun(() -> streams.remove(stream));
    stream.start();
    if (stopping) {
      stream.stop();
    }
  }

  private void scrape(HttpServerRequest request) {
    HttpError refusal = new Access(config).refusal(request).orElse(null);
    if (refusal != null) {
      refusal.send(request);
    } else if ("/metrics".equals(request.path())) {
      metrics.send(request);
    } else {
      new HttpError(404, "not_found", "this port serves /metrics only").send(request);
    }
  }
}
