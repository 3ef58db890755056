package io.infergate.gateway;

import io.infergate.models.ModelHost;
import io.infergate.models.ModelStatistics;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;

/** Shows each model's counters as metrics. */
final class ModelMeters {
  private static final Map<String, ToDoubleFunction<ModelStatistics>> COUNTERS =
      Map.of(
          "infergate.model.inputs", ModelMeters::inputs,
          "infergate.model.batches", ModelStatistics::batches,
          "infergate.model.cache.hits", ModelStatistics::cacheHits);

  private ModelMeters() {}

  static void register(ModelHost models, MeterRegistry registry) {
    for (String model : models.statistics().keySet()) {
      COUNTERS.forEach(
          (name, count) ->
              FunctionCounter.builder(name, models, host -> count.applyAsDouble(of(host, model)))
                  .tag("model", model)
                  .register(registry));
      FunctionTimer.builder(
              "infergate.model.queue.wait",
              models,
              host -> inputs(of(host, model)),
              host -> of(host, model).queueWait().toNanos(),
              TimeUnit.NANOSECONDS)
          .tag("model", model)
          .register(registry);
      Gauge.builder("infergate.model.waiting", models, host -> of(host, model).waiting())
          .tag("model", model)
          .register(registry);
    }
  }

  private static long inputs(ModelStatistics counts) {
    return counts.images() + counts.texts();
  }

  private static ModelStatistics of(ModelHost models, String model) {
    return Objects.requireNonNull(models.statistics().get(model));
  }
}
