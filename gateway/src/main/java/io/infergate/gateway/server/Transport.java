package io.infergate.gateway.server;

import io.infergate.gateway.config.Config;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.socket.nio.NioChannelOption;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.Http2Settings;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.impl.ConnectionBase;
import java.net.SocketOption;
import java.util.Map;
import jdk.net.ExtendedSocketOptions;

/** Vert.x as every listener of the gateway sets it up. */
public final class Transport {
  private static final int STREAM_WINDOW_BYTES = 1 << 20;
  private static final int FRAME_BYTES = 1 << 16;
  private static final int READ_BYTES = 1 << 19;
  private static final int MOST_STREAMS = 1024;
  // The system's own keep-alive would let a vanished client hold its calls for two hours.
  private static final Map<SocketOption<Integer>, Integer> KEEP_ALIVE =
      Map.of(
          ExtendedSocketOptions.TCP_KEEPIDLE,
          60,
          ExtendedSocketOptions.TCP_KEEPINTERVAL,
          10,
          ExtendedSocketOptions.TCP_KEEPCOUNT,
          6);

  private Transport() {}

  public static Vertx vertx(int eventLoops) {
    return Vertx.vertx(
        new VertxOptions()
            .setEventLoopPoolSize(eventLoops)
            .setFileSystemOptions(
                new FileSystemOptions()
                    .setClassPathResolvingEnabled(false)
                    .setFileCachingEnabled(false)));
  }

  public static HttpServer httpServer(Vertx vertx) {
    return httpServer(vertx, new HttpServerOptions(), connection -> {});
  }

  static HttpServer httpServer(
      Vertx vertx, HttpServerOptions base, Handler<HttpConnection> opened) {
    HttpServerOptions options =
        new HttpServerOptions(base)
            .setTcpKeepAlive(true)
            .setInitialSettings(
                new Http2Settings()
                    .setInitialWindowSize(STREAM_WINDOW_BYTES)
                    .setMaxFrameSize(FRAME_BYTES)
                    .setMaxConcurrentStreams(MOST_STREAMS))
            // Paused streams must never use up the window that their connection shares.
            .setHttp2ConnectionWindowSize(Integer.MAX_VALUE)
            // A cancelled query resets all of its exchanges at once.
            .setHttp2RstFloodMaxRstFramePerWindow(100_000);
    return vertx
        .createHttpServer(options)
        .connectionHandler(
            connection -> {
              Channel channel = channel(connection);
              readInBulk(channel);
              KEEP_ALIVE.forEach(
                  (option, value) ->
                      channel.config().setOption(NioChannelOption.of(option), value));
              opened.handle(connection);
            });
  }

  static HttpServerOptions secured(Config.Tls tls) {
    HttpServerOptions options = new HttpServerOptions();
    if (tls.certificate().isEmpty()) {
      return options;
    }
    return options
        .setSsl(true)
        .setUseAlpn(true)
        .setKeyCertOptions(
            new PemKeyCertOptions()
                .setCertPath(tls.certificate().get().toString())
                .setKeyPath(tls.key().orElseThrow().toString()));
  }

  static Channel channel(HttpConnection connection) {
    return ((ConnectionBase) connection).channel();
  }

  /** Vert.x has no options for Netty's small reads, nor for its copying them into one buffer. */
  private static void readInBulk(Channel channel) {
    channel
        .config()
        .setRecvByteBufAllocator(new AdaptiveRecvByteBufAllocator(512, 16_384, READ_BYTES));
    Http2ConnectionHandler http2 = channel.pipeline().get(Http2ConnectionHandler.class);
    if (http2 != null) {
      http2.setCumulator(ByteToMessageDecoder.COMPOSITE_CUMULATOR);
    }
  }
}
