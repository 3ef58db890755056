package io.infergate.gateway.server;

import io.netty.channel.Channel;
import io.vertx.core.http.HttpConnection;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * Bounds the open connections. One over the limit lasts for a request, so that its client learns
 * why, and so that a busy server still answers its health checks and is not restarted.
 */
final class Connections {
  private static final int MOST_SURPLUS = 256;
  private static final int SURPLUS_SECONDS = 10;

  private final int most;
  // By channel, since an upgrade to HTTP/2 makes a second connection of it.
  private final Map<Channel, HttpConnection> admitted = new HashMap<>();
  private int surplus;

  Connections(int most) {
    this.most = most;
  }

  synchronized void add(HttpConnection connection) {
    Channel channel = Transport.channel(connection);
    if (admitted.size() < most || admitted.containsKey(channel)) {
      admitted.put(channel, connection);
      var unused = channel.closeFuture().addListener(closed -> remove(channel));
    } else if (surplus < MOST_SURPLUS) {
      surplus++;
      var expiry =
          channel.eventLoop().schedule(() -> connection.close(), SURPLUS_SECONDS, TimeUnit.SECONDS);
      var unused =
          channel
              .closeFuture()
              .addListener(
                  closed -> {
                    expiry.cancel(false);
                    removeSurplus();
                  });
    } else {
      connection.close();
    }
  }

  synchronized Optional<String> refusal(HttpConnection connection) {
    return admitted.containsKey(Transport.channel(connection))
        ? Optional.empty()
        : Optional.of("limits.connections, which is %d, are open; try again".formatted(most));
  }

  /** Tells every client to make its next call elsewhere, and closes once its calls have ended. */
  void dismiss(Duration grace) {
    open().forEach(connection -> connection.shutdown(grace.toMillis(), TimeUnit.MILLISECONDS));
  }

  synchronized int count() {
    return admitted.size();
  }

  private synchronized List<HttpConnection> open() {
    return List.copyOf(admitted.values());
  }

  private synchronized void remove(Channel channel) {
    admitted.remove(channel);
  }

  private synchronized void removeSurplus() {
    surplus--;
  }
}
