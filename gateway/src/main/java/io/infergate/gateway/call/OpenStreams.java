package io.infergate.gateway.call;

import io.infergate.gateway.function.Lane;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The streams that a call has been given and not yet read, so that each is closed in the end. */
final class OpenStreams {
  private static final Logger LOG = LoggerFactory.getLogger(OpenStreams.class);

  private final Set<Stream<?>> open = new HashSet<>();
  private boolean closed;

  synchronized void add(Stream<?> stream) {
    open.add(stream);
    if (closed) {
      closeAll();
    }
  }

  void close(Stream<?> stream) {
    synchronized (this) {
      if (!open.remove(stream)) {
        return;
      }
    }
    stream.close();
  }

  synchronized void closeAll() {
    closed = true;
    if (open.isEmpty()) {
      return;
    }
    Set<Stream<?>> abandoned = Set.copyOf(open);
    open.clear();
    // Closing runs the function's code, which may block.
    Lane.THREADS.execute(() -> abandoned.forEach(OpenStreams::closeAbandoned));
  }

  private static void closeAbandoned(Stream<?> stream) {
    try {
      stream.close();
    } catch (RuntimeException e) {
      LOG.warn("could not close a function's stream: {}", FailureLog.safeText(e));
    }
  }
}
