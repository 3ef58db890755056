package io.infergate.models;

import io.infergate.api.Fault;
import io.infergate.api.Image;
import io.infergate.api.UdfException;
import io.infergate.api.model.Classifier;
import io.infergate.api.model.Detector;
import io.infergate.api.model.Embedder;
import io.infergate.api.model.Matcher;
import io.infergate.api.model.Models;
import io.infergate.api.model.Pictures;
import io.infergate.api.model.Reranker;
import io.infergate.api.model.Tagger;
import io.infergate.models.cache.DiskCache;
import io.infergate.models.engine.Isolation;
import io.infergate.models.image.Painter;
import io.infergate.models.schedule.Scheduler;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The configured models, sharing this machine's cores and GPUs. Making one is instant: no file is
 * read and no native library but a GPU's driver is loaded until a model is used.
 */
public final class ModelHost implements Models, AutoCloseable {
  private final HostSettings settings;
  private final Hardware hardware;
  private final @Nullable DiskCache disk;
  private final Scheduler scheduler;
  private final Map<String, HostedModel> models = new TreeMap<>();

  public ModelHost(HostSettings settings) {
    this(settings, new DeviceChoice(settings.device()));
  }

  ModelHost(HostSettings settings, Hardware hardware) {
    Isolation.apply();
    this.settings = settings;
    this.hardware = hardware;
    // The JVM counts the cores that a container's CPU quota allows.
    this.scheduler =
        new Scheduler(Runtime.getRuntime().availableProcessors(), hardware.gpus().size());
    HostSettings.Disk where = settings.disk();
    this.disk = where == null ? null : new DiskCache(where.folder(), where.maxBytes());
    for (Map.Entry<String, ModelSpec> entry : settings.models().entrySet()) {
      ModelSpec spec = entry.getValue();
      ModelLoader loader = new ModelLoader(entry.getKey(), spec, settings.environment(), hardware);
      models.put(
          entry.getKey(), new HostedModel(spec, loader, scheduler, settings.cacheEntries(), disk));
    }
  }

  /** Logs where the models will run, or fails if that is a GPU which is not there. */
  public void announceDevice() {
    hardware.announce();
  }

  /** Loads and warms the models marked for it. After a failure it may be called again. */
  public CompletableFuture<Void> preload() {
    return load(
        settings.models().entrySet().stream()
            .filter(entry -> entry.getValue().preload())
            .map(Map.Entry::getKey)
            .toList());
  }

  /** Loads and warms these models, whether they are marked for it or not. */
  public CompletableFuture<Void> load(Collection<String> names) {
    return CompletableFuture.allOf(
        names.stream().map(name -> model(name).warmUp()).toArray(CompletableFuture<?>[]::new));
  }

  /** Downloads every model's files, and loads none. */
  public void pull() {
    models.values().forEach(model -> model.loader().pull());
  }

  /** Writes what {@code scripts/check_gpu.py} needs to run a model as a GPU would. */
  public void export(String name, Path folder, List<Image> photos, boolean randomWeights)
      throws IOException {
    new Export(model(name).loader(), folder, randomWeights).write(photos);
  }

  /** The disk cache, if there is one. */
  public Optional<DiskCache> disk() {
    return Optional.ofNullable(disk);
  }

  /** Counters by model name. */
  public Map<String, ModelStatistics> statistics() {
    Map<String, ModelStatistics> statistics = new TreeMap<>();
    models.forEach((name, model) -> statistics.put(name, model.statistics()));
    return statistics;
  }

  /** How long the slowest worker has been at its present batch or input. */
  public Duration oldestTask() {
    return scheduler.oldestTask();
  }

  /** A GPU that has failed for good. Only a new process can use it again. */
  public Optional<String> lostDevice() {
    return models.values().stream()
        .flatMap(model -> model.loader().lostDevice().stream())
        .findAny();
  }

  @Override
  public Detector detector(String name) {
    return model(name);
  }

  @Override
  public Matcher matcher(String name) {
    return model(name);
  }

  @Override
  public Classifier classifier(String name) {
    return model(name);
  }

  @Override
  public Embedder embedder(String name) {
    return model(name);
  }

  @Override
  public Reranker reranker(String name) {
    return model(name);
  }

  @Override
  public Tagger tagger(String name) {
    return model(name);
  }

  @Override
  public int dimensions(String name) {
    return model(name).dimensions();
  }

  @Override
  public Pictures pictures() {
    return new Painter();
  }

  /** Cancels the waiting work, lets the running batches end, and frees the weights. */
  @Override
  public void close() {
    scheduler.close();
    if (disk != null) {
      disk.close();
    }
    if (scheduler.hasStopped()) {
      models.values().forEach(model -> model.loader().close());
    }
  }

  private HostedModel model(String name) {
    HostedModel model = models.get(name);
    if (model == null) {
      throw new UdfException(
          Fault.MODEL_UNAVAILABLE,
          "no model is named '" + name + "'; the configuration has " + models.keySet());
    }
    return model;
  }
}
