package io.infergate.gateway.server;

import io.infergate.gateway.call.CallObserver;
import io.infergate.gateway.function.Form;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * What {@code /metrics} shows. Labels are the names of functions and models, never callers' text.
 */
public final class Metrics implements CallObserver {
  private static final Path PROCESS_STATUS = Path.of("/proc/self/status");
  private static final Pattern RESIDENT_KIB = Pattern.compile("VmRSS:\\s*(\\d+)");
  private static final Duration[] BUCKETS =
      LongStream.of(1, 10, 100, 300, 1_000, 3_000, 10_000, 60_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  private record Meters(Counter calls, Counter rows, Counter failedRows, Timer latency) {}

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Map<String, Meters> byFunction = new ConcurrentHashMap<>();

  /** These labels go on every metric. */
  public Metrics(Map<String, String> labels) {
    labels.forEach((name, value) -> registry.config().commonTags(name, value));
    new JvmMemoryMetrics().bindTo(registry);
    if (Files.isReadable(PROCESS_STATUS)) {
      Gauge.builder("process.resident.memory.bytes", Metrics::residentBytes).register(registry);
    }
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

  public void send(HttpServerRequest request) {
    request
        .response()
        .putHeader("content-type", "text/plain; version=0.0.4; charset=utf-8")
        .end(registry.scrape());
  }

  /** Most of a model's memory is native, which the JVM does not see. */
  private static double residentBytes() {
    try {
      Matcher resident = RESIDENT_KIB.matcher(Files.readString(PROCESS_STATUS));
      return resident.find() ? 1024.0 * Long.parseLong(resident.group(1)) : Double.NaN;
    } catch (IOException e) {
      return Double.NaN;
    }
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
