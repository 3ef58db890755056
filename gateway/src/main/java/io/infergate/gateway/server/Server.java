package io.infergate.gateway.server;

import io.infergate.gateway.call.CallPath;
import io.infergate.gateway.config.Config;
import io.infergate.gateway.config.ConfigException;
import io.infergate.gateway.flight.FlightService;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.grpc.MessageMemory;
import io.infergate.gateway.http.HttpApi;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServer;
import io.vertx.core.net.SocketAddress;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The listening gateway: Vert.x on one port, with an event loop per core. */
public final class Server implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);

  private final int eventLoops = Runtime.getRuntime().availableProcessors();
  private final Vertx vertx = Transport.vertx(eventLoops);
  private final Config config;
  private final MessageMemory memory;
  private final Metrics metrics = new Metrics();
  private final AtomicInteger connections = new AtomicInteger();
  private final List<HttpServer> listeners = new CopyOnWriteArrayList<>();
  private final CountDownLatch closed = new CountDownLatch(1);

  private Server(Config config) {
    this.config = config;
    this.memory = new MessageMemory((long) config.limits().inFlightMib() << 20);
  }

  /** Returns once the port is open. It is ready when the engine is. */
  public static Server start(Config config, Catalogue catalogue, CallPath callPath, Engine engine) {
    InetAddress address = new Access(config).address();
    CompletableFuture<Void> loading = engine.preload().get();
    Server server = new Server(config);
    Health health = new Health(server.vertx, engine, config.limits().stuckSeconds());
    FlightService flight = new FlightService(catalogue, callPath, server.memory.allocator());
    Admission admission = new Admission(config.limits(), server.memory);
    server.vertx.setPeriodic(1000, timer -> admission.endStalledCalls());
    callPath.observe(server.metrics);
    MeterRegistry meters = server.metrics.registry();
    meters.gauge("infergate.flight.calls", admission, Admission::callsInProgress);
    meters.gauge("infergate.flight.memory.bytes", server, Server::arrowBytes);
    meters.gauge("infergate.connections", server.connections);
    HttpApi http = new HttpApi(catalogue, callPath, config.limits().messageMib());
    try {
      server.listen(
          address,
          config.port(),
          new Routes(config, flight, http, server.memory, admission, health, server.metrics));
    } catch (CompletionException e) {
      server.close();
      throw new ConfigException(
          "cannot listen on %s:%d: %s".formatted(config.host(), config.port(), e.getCause()), e);
    }
    LOG.info("listening on {}:{}", config.host(), server.port());
    health.watch(loading);
    return server;
  }

  /** The port in use, which the system chose if the configured one is 0. */
  public int port() {
    return listeners.get(0).actualPort();
  }

  /** The Arrow memory that calls hold at this moment. */
  public long arrowBytes() {
    return memory.allocator().getAllocatedMemory();
  }

  /** What {@code /metrics} shows, to which more may be added. */
  public MeterRegistry meters() {
    return metrics.registry();
  }

  /** Blocks until the server is closed. */
  public void await() throws InterruptedException {
    closed.await();
  }

  /** Stops accepting calls, and gives those in flight a grace period to finish. */
  @Override
  public synchronized void close() {
    if (closed.getCount() > 0) {
      listeners.stream()
          .map(
              listener ->
                  listener.shutdown(Transport.GRACE_SECONDS, TimeUnit.SECONDS).otherwiseEmpty())
          .toList()
          .forEach(stopped -> stopped.await());
      vertx.close().await();
      closed.countDown();
    }
  }

  private void count(HttpConnection connection) {
    connection.closeHandler(closing -> connections.decrementAndGet());
    if (connections.incrementAndGet() > config.limits().connections()) {
      connection.close();
    }
  }

  private void listen(InetAddress address, int port, Routes routes) {
    SocketAddress socket =
        port == 0
            ? SocketAddress.sharedRandomPort(1, address.getHostAddress())
            : SocketAddress.inetSocketAddress(new InetSocketAddress(address, port));
    vertx
        .deployVerticle(
            () ->
                context ->
                    Transport.httpServer(vertx, Transport.secured(config.tls()), this::count)
                        .requestHandler(routes)
                        .listen(socket)
                        .onSuccess(listeners::add),
            new DeploymentOptions().setInstances(eventLoops))
        .toCompletionStage()
        .toCompletableFuture()
        .join();
  }
}
