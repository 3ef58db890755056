package io.infergate.gateway.server;

import io.infergate.gateway.call.CallPath;
import io.infergate.gateway.config.Config;
import io.infergate.gateway.config.ConfigException;
import io.infergate.gateway.flight.FlightService;
import io.infergate.gateway.function.Catalogue;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.Http2Settings;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.SocketAddress;
import io.vertx.core.net.impl.ConnectionBase;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The listening gateway: Vert.x on one port, with an event loop per core. */
public final class Server implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);
  private static final int STREAM_WINDOW_BYTES = 1 << 20;
  private static final int FRAME_BYTES = 1 << 16;
  private static final int READ_BYTES = 1 << 19;
  private static final int MOST_STREAMS = 1024;
  private static final int GRACE_SECONDS = 25;

  private final int eventLoops = Runtime.getRuntime().availableProcessors();
  private final Vertx vertx =
      Vertx.vertx(
          new VertxOptions()
              .setEventLoopPoolSize(eventLoops)
              .setFileSystemOptions(
                  new FileSystemOptions()
                      .setClassPathResolvingEnabled(false)
                      .setFileCachingEnabled(false)));
  private final BufferAllocator allocator = new RootAllocator();
  private final List<HttpServer> listeners = new CopyOnWriteArrayList<>();
  private final CountDownLatch closed = new CountDownLatch(1);

  private Server() {}

  /** Returns once the port is open. {@code preload} decides when it is ready. */
  public static Server start(
      Config config,
      Catalogue catalogue,
      CallPath callPath,
      Supplier<CompletableFuture<Void>> preload) {
    InetAddress address = address(config);
    CompletableFuture<Void> loading = preload.get();
    Server server = new Server();
    Readiness readiness = new Readiness(server.vertx, preload);
    FlightService flight = new FlightService(catalogue, callPath, server.allocator);
    try {
      server.listen(
          address, config.port(), new Routes(config, flight, server.allocator, readiness));
    } catch (CompletionException e) {
      server.close();
      throw new ConfigException(
          "cannot listen on %s:%d: %s".formatted(config.host(), config.port(), e.getCause()), e);
    }
    LOG.info("listening on {}:{}", config.host(), server.port());
    readiness.watch(loading);
    return server;
  }

  /** The port in use, which the system chose if the configured one is 0. */
  public int port() {
    return listeners.get(0).actualPort();
  }

  /** The Arrow memory that calls hold at this moment. */
  public long arrowBytes() {
    return allocator.getAllocatedMemory();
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
          .map(listener -> listener.shutdown(GRACE_SECONDS, TimeUnit.SECONDS).otherwiseEmpty())
          .toList()
          .forEach(stopped -> stopped.await());
      vertx.close().await();
      closed.countDown();
    }
  }

  private void listen(InetAddress address, int port, Routes routes) {
    HttpServerOptions options =
        new HttpServerOptions()
            .setInitialSettings(
                new Http2Settings()
                    .setInitialWindowSize(STREAM_WINDOW_BYTES)
                    .setMaxFrameSize(FRAME_BYTES)
                    .setMaxConcurrentStreams(MOST_STREAMS))
            // Paused streams must never use up the window that their connection shares.
            .setHttp2ConnectionWindowSize(Integer.MAX_VALUE)
            // A cancelled query resets all of its exchanges at once.
            .setHttp2RstFloodMaxRstFramePerWindow(100_000);
    SocketAddress socket =
        port == 0
            ? SocketAddress.sharedRandomPort(1, address.getHostAddress())
            : SocketAddress.inetSocketAddress(new InetSocketAddress(address, port));
    vertx
        .deployVerticle(
            () ->
                context ->
                    vertx
                        .createHttpServer(options)
                        .connectionHandler(Server::readInBulk)
                        .requestHandler(routes)
                        .listen(socket)
                        .onSuccess(listeners::add),
            new DeploymentOptions().setInstances(eventLoops))
        .toCompletionStage()
        .toCompletableFuture()
        .join();
  }

  /** Vert.x has no options for Netty's small reads, nor for its copying them into one buffer. */
  private static void readInBulk(HttpConnection connection) {
    Channel channel = ((ConnectionBase) connection).channel();
    channel
        .config()
        .setRecvByteBufAllocator(new AdaptiveRecvByteBufAllocator(512, 16_384, READ_BYTES));
    Http2ConnectionHandler http2 = channel.pipeline().get(Http2ConnectionHandler.class);
    if (http2 != null) {
      http2.setCumulator(ByteToMessageDecoder.COMPOSITE_CUMULATOR);
    }
  }

  private static InetAddress address(Config config) {
    try {
      InetAddress address = InetAddress.getByName(config.host());
      if (!address.isLoopbackAddress()
          && config.auth().token().isEmpty()
          && !config.auth().anonymous()) {
        throw new ConfigException(
            "listening on %s lets other machines call; set auth.token, or auth.anonymous: true"
                .formatted(config.host()));
      }
      return address;
    } catch (UnknownHostException e) {
      throw new ConfigException("host " + config.host() + " is no known name or address", e);
    }
  }
}
