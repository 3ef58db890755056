package io.infergate.gateway.server;

import io.infergate.gateway.call.CallObserver;
import io.infergate.gateway.function.Form;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/**
 * What {@code /metrics} shows. Labels are the names of functions and models, never callers' text.
 */
public final class Metrics implements CallObserver {
  private static final Duration[] BUCKETS =
      LongStream.of(1, 10, 100, 300, 1_000, 3_000, 10_000, 60_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  private record Meters(Counter calls, Counter rows, Counter failedRows, Timer latency) {}

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Map<String, Meters> byFunction = new ConcurrentHashMap<>();

  Metrics() {
    new JvmMemoryMetrics().bindTo(registry);
  }

  public MeterRegistry registry() {
    return registry;
  }

  @Override
  public void opened(Form form) {
    meters(form).calls().increment();
  }

  @Override
  public void finished(Form form, int rows, long nanos) {
    Meters meters = meters(form);
    meters.rows().increment(rows);
    meters.latency().record(nanos, TimeUnit.NANOSECONDS);
  }

  @Override
  public void rowFailed(Form form) {
    meters(form).failedRows().increment();
  }

  String scrape() {
    return registry.scrape();
  }

  private Meters meters(Form form) {
    return byFunction.computeIfAbsent(
        form.name(),
        name ->
            new Meters(
                registry.counter("infergate.function.calls", "function", name),
                registry.counter("infergate.function.rows", "function", name),
                registry.counter("infergate.function.failed.rows", "function", name),
                Timer.builder("infergate.function.latency")
                    .tag("function", name)
                    .serviceLevelObjectives(BUCKETS)
                    .register(registry)));
  }
}
