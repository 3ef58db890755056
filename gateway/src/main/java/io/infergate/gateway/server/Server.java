package io.infergate.gateway.server;

import com.google.common.util.concurrent.Uninterruptibles;
import io.infergate.gateway.call.CallPath;
import io.infergate.gateway.config.Config;
import io.infergate.gateway.config.ConfigException;
import io.infergate.gateway.flight.FlightService;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.http.HttpApi;
import io.infergate.gateway.limit.Budget;
import io.infergate.gateway.limit.MessageMemory;
import io.infergate.gateway.limit.OpenCalls;
import io.infergate.gateway.limit.RowsAtWork;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.net.SocketAddress;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The listening gateway: Vert.x on one port, with an event loop per core. */
public final class Server implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);

  private final int eventLoops = Runtime.getRuntime().availableProcessors();
  private final Vertx vertx = Transport.vertx(eventLoops);
  private final Config config;
  private final Budget budget;
  private final Connections connections;
  private final Health health;
  private final Metrics metrics = new Metrics(Map.of());
  private final List<HttpServer> listeners = new CopyOnWriteArrayList<>();
  private final CountDownLatch closed = new CountDownLatch(1);

  private Server(Config config, Engine engine) {
    this.config = config;
    this.budget = Budget.of(config.limits());
    this.connections = new Connections(config.limits().connections());
    this.health = new Health(vertx, engine, config.limits().stuckSeconds());
  }

  /** Returns once the port is open. It is ready when the engine is. */
  public static Server start(Config config, Catalogue catalogue, CallPath callPath, Engine engine) {
    InetAddress address = new Access(config).address();
    CompletableFuture<Void> loading = engine.preload().get();
    Server server = new Server(config, engine);
    server.measure(callPath);
    try {
      server.listen(address, config.port(), server.routes(catalogue, callPath));
    } catch (CompletionException e) {
      server.close();
      throw new ConfigException(
          "cannot listen on %s:%d: %s".formatted(config.host(), config.port(), e.getCause()), e);
    }
    LOG.info("listening on {}:{}", config.host(), server.port());
    server.health.watch(loading);
    return server;
  }

  /** The port in use, which the system chose if the configured one is 0. */
  public int port() {
    return listeners.get(0).actualPort();
  }

  /** The Arrow memory that calls hold at this moment. */
  public long arrowBytes() {
    return budget.memory().allocator().getAllocatedMemory();
  }

  /** What {@code /metrics} shows, to which more may be added. */
  public MeterRegistry meters() {
    return metrics.registry();
  }

  /** Blocks until the server is closed. */
  public void await() throws InterruptedException {
    closed.await();
  }

  /**
   * Stops being ready, serves on while load balancers take note, then refuses new calls and gives
   * those in flight the rest of the grace period. The health checks answer until the end.
   */
  @Override
  public synchronized void close() {
    if (closed.getCount() == 0) {
      return;
    }
    Config.Shutdown shutdown = config.shutdown();
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(shutdown.graceSeconds());
    LongSupplier millisLeft =
        () -> Math.max(1, TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime()));
    health.announceShutdown();
    Uninterruptibles.sleepUninterruptibly(
        Duration.ofSeconds(listeners.isEmpty() ? 0 : shutdown.noticeSeconds()));

    connections.dismiss(Duration.ofMillis(millisLeft.getAsLong()));
    budget
        .calls()
        .drain()
        .completeOnTimeout(null, millisLeft.getAsLong(), TimeUnit.MILLISECONDS)
        .join();
    // The last answers may still be on their way out.
    listeners.stream()
        .map(
            listener ->
                listener.shutdown(millisLeft.getAsLong(), TimeUnit.MILLISECONDS).otherwiseEmpty())
        .toList()
        .forEach(stopped -> stopped.await());
    vertx.close().await();
    closed.countDown();
  }

  private void measure(CallPath callPath) {
    callPath.observe(metrics);
    meters().gauge("infergate.calls", budget.calls(), OpenCalls::count);
    meters().gauge("infergate.in.flight.bytes", budget.memory(), MessageMemory::takenBytes);
    meters().gauge("infergate.in.flight.rows", budget.rows(), RowsAtWork::count);
    meters().gauge("infergate.connections", connections, Connections::count);
  }

  private Routes routes(Catalogue catalogue, CallPath callPath) {
    Admission admission = new Admission(config.limits(), budget);
    vertx.setPeriodic(1000, timer -> admission.endStalledCalls());
    return new Routes(
        config,
        new FlightService(catalogue, callPath, budget),
        new HttpApi(catalogue, callPath, budget, config.limits().messageMib()),
        connections,
        admission,
        health,
        metrics);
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
                    Transport.httpServer(vertx, Transport.secured(config.tls()), connections::add)
                        .requestHandler(routes)
                        .listen(socket)
                        .onSuccess(listeners::add),
            new DeploymentOptions().setInstances(eventLoops))
        .toCompletionStage()
        .toCompletableFuture()
        .join();
  }
}
