package io.infergate.gateway.numaflow;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How many messages have been answered, how, and how fast: for Prometheus and the log. */
final class MessageCounts {
  private static final Logger LOG = LoggerFactory.getLogger(MessageCounts.class);

  enum Outcome {
    OK,
    DROPPED,
    ERROR
  }

  private final Map<Outcome, Timer> timers = new EnumMap<>(Outcome.class);
  private final AtomicLong errors = new AtomicLong();

  MessageCounts(String function, MeterRegistry registry) {
    for (Outcome outcome : Outcome.values()) {
      timers.put(
          outcome,
          Timer.builder("infergate.numaflow.message")
              .description("From reading a message to its last result")
              .tags("function", function, "outcome", outcome.name().toLowerCase(Locale.ROOT))
              .register(registry));
    }
  }

  void add(Outcome outcome, long nanos) {
    Objects.requireNonNull(timers.get(outcome)).record(nanos, TimeUnit.NANOSECONDS);
    long count = outcome == Outcome.ERROR ? errors.incrementAndGet() : 0;
    // Without the cause, which may quote the message, and ever more rarely.
    if (Long.bitCount(count) == 1) {
      LOG.warn("messages tagged error so far: {}", count);
    }
  }
}
