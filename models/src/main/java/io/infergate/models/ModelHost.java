package io.infergate.models;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.api.model.Detector;
import io.infergate.api.model.Matcher;
import io.infergate.api.model.Models;
import io.infergate.api.model.Pictures;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The configured models. No architecture is implemented yet, so every one is unavailable. */
public final class ModelHost implements Models, AutoCloseable {
  private final HostSettings settings;

  public ModelHost(HostSettings settings) {
    this.settings = settings;
  }

  /** Loads and warms the models marked for it. */
  public CompletableFuture<Void> preload() {
    return CompletableFuture.failedFuture(unavailable());
  }

  /** Downloads every model's files, and loads none. */
  public void pull() {
    throw unavailable();
  }

  /** Counters by model name. */
  public Map<String, ModelStatistics> statistics() {
    return Map.of();
  }

  @Override
  public Detector detector(String name) {
    throw unavailable();
  }

  @Override
  public Matcher matcher(String name) {
    throw unavailable();
  }

  @Override
  public int dimensions(String name) {
    throw unavailable();
  }

  @Override
  public Pictures pictures() {
    throw unavailable();
  }

  @Override
  public void close() {}

  private UdfException unavailable() {
    return new UdfException(
        Fault.MODEL_UNAVAILABLE, "no architecture can run " + settings.models().keySet());
  }
}
