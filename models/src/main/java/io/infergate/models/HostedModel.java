package io.infergate.models;

import static java.util.Objects.requireNonNullElseGet;

import io.infergate.api.Embedding;
import io.infergate.api.Image;
import io.infergate.api.model.Detection;
import io.infergate.api.model.Detector;
import io.infergate.api.model.Matcher;
import io.infergate.models.architecture.Architecture;
import io.infergate.models.architecture.Architecture.Detecting;
import io.infergate.models.architecture.Architecture.Matching;
import io.infergate.models.architecture.Candidates;
import io.infergate.models.cache.DiskCache;
import io.infergate.models.image.Painter;
import io.infergate.models.schedule.Lane;
import io.infergate.models.schedule.Scheduler;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * One configured model, with a lane for each thing that a model can do. Which of them work is known
 * only once its checkpoint is read; the others fail with a message that says so.
 */
final class HostedModel implements Detector, Matcher {
  private final ModelLoader loader;
  private final Lazy<Double> threshold;
  private final Scheduler scheduler;
  private final long cacheEntries;
  private final @Nullable DiskCache disk;
  private final Lazy<Lane<Image, Candidates>> objects = lane(Part.OBJECTS);
  private final Lazy<Lane<Image, Embedding>> images = lane(Part.IMAGES);
  private final Lazy<Lane<String, Embedding>> texts = lane(Part.TEXTS);
  private final Lazy<DoubleUnaryOperator> scoring = new Lazy<>(this::loadScoring);
  private final Lazy<Integer> dimensions;

  HostedModel(
      ModelSpec spec,
      ModelLoader loader,
      Scheduler scheduler,
      long cacheEntries,
      @Nullable DiskCache disk) {
    this.disk = disk;
    this.loader = loader;
    this.threshold =
        new Lazy<>(
            () ->
                requireNonNullElseGet(
                    spec.threshold(), () -> loader.ask(Matching.class, Matching::threshold)));
    this.scheduler = scheduler;
    this.cacheEntries = cacheEntries;
    this.dimensions = new Lazy<>(() -> loader.ask(Matching.class, Matching::dimensions));
  }

  @Override
  public CompletionStage<List<Detection>> detect(Image image, double threshold) {
    return objects.get().submit(image.digest(), image).thenApply(all -> all.above(threshold));
  }

  @Override
  public CompletionStage<Embedding> embed(Image image) {
    return images.get().submit(image.digest(), image);
  }

  @Override
  public CompletionStage<Embedding> embed(String text) {
    return texts.get().submit(DigestUtils.sha256Hex(text), text);
  }

  @Override
  public float score(Embedding image, Embedding text) {
    return (float) scoring.get().applyAsDouble(image.dot(text));
  }

  @Override
  public double threshold() {
    return threshold.get();
  }

  int dimensions() {
    return dimensions.get();
  }

  ModelLoader loader() {
    return loader;
  }

  CompletableFuture<Void> warmUp() {
    return scheduler
        .load(() -> loader.ask(Architecture.class, Detecting.class::isInstance))
        .thenCompose(
            detects ->
                detects
                    ? CompletableFuture.allOf(objects.get().warmUp(Painter::blankStrip))
                    : CompletableFuture.allOf(
                        images.get().warmUp(Painter::blankStrip),
                        texts.get().warmUp(() -> "a photo"),
                        scheduler.load(scoring::get)));
  }

  ModelStatistics statistics() {
    List<Lane.Counts> counts =
        Stream.of(objects, images, texts).map(lane -> lane.get().counts()).toList();
    Function<ToLongFunction<Lane.Counts>, Long> total =
        each -> counts.stream().mapToLong(each).sum();
    return new ModelStatistics(
        counts.get(0).inputs() + counts.get(1).inputs(),
        counts.get(2).inputs(),
        total.apply(Lane.Counts::batches),
        total.apply(Lane.Counts::hits),
        total.apply(Lane.Counts::waiting));
  }

  private DoubleUnaryOperator loadScoring() {
    return loader.ask(Matching.class, Matching::scoring);
  }

  private <I, O> Lazy<Lane<I, O>> lane(Part<?, I, O> part) {
    return new Lazy<>(
        () -> {
          if (disk == null) {
            return Lane.open(scheduler, cacheEntries, null, () -> loader.load(part));
          }
          DiskShelf<?, I, O> shelf = new DiskShelf<>(disk, loader, part);
          return Lane.open(scheduler, cacheEntries, shelf, shelf::load);
        });
  }
}
