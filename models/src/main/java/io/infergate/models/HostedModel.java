package io.infergate.models;

import static java.util.Objects.requireNonNullElseGet;

import io.infergate.api.Embedding;
import io.infergate.api.Image;
import io.infergate.api.model.Classification;
import io.infergate.api.model.Classifier;
import io.infergate.api.model.Detection;
import io.infergate.api.model.Detector;
import io.infergate.api.model.Embedder;
import io.infergate.api.model.Entity;
import io.infergate.api.model.Matcher;
import io.infergate.api.model.Ranking;
import io.infergate.api.model.Reranker;
import io.infergate.api.model.Tagger;
import io.infergate.models.architecture.Architecture;
import io.infergate.models.architecture.Architecture.Embeddings;
import io.infergate.models.architecture.Architecture.Labelling;
import io.infergate.models.architecture.Architecture.Matching;
import io.infergate.models.architecture.Architecture.Tagging;
import io.infergate.models.architecture.Candidates;
import io.infergate.models.architecture.Passage;
import io.infergate.models.architecture.Probabilities;
import io.infergate.models.cache.DiskCache;
import io.infergate.models.engine.Row;
import io.infergate.models.image.Painter;
import io.infergate.models.schedule.Lane;
import io.infergate.models.schedule.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * One configured model, with a lane for each thing that a model can do. Which of them work is known
 * only once its checkpoint is read; the others fail with a message that says so.
 */
final class HostedModel implements Detector, Matcher, Classifier, Embedder, Reranker, Tagger {
  private static final String SAMPLE = "a photo";

  private final ModelLoader loader;
  private final Lazy<Double> threshold;
  private final Scheduler scheduler;
  private final long cacheEntries;
  private final @Nullable DiskCache disk;
  private final Lazy<Lane<Image, Candidates>> objects = lane(Part.OBJECTS);
  private final Lazy<Lane<Image, Embedding>> images = lane(Part.IMAGES);
  private final Lazy<Lane<String, Embedding>> texts = lane(Part.TEXTS);
  private final Lazy<Lane<String, Embedding>> sentences = lane(Part.SENTENCES);
  private final Lazy<Lane<Image, float[]>> imageLabels = lane(Part.IMAGE_LABELS);
  private final Lazy<Lane<String, float[]>> textLabels = lane(Part.TEXT_LABELS);
  private final Lazy<Lane<List<String>, float[]>> relevance = lane(Part.RELEVANCE);
  private final Lazy<Lane<Row, float[]>> tags = lane(Part.TAGS);
  private final Lazy<List<String>> labels;
  private final Lazy<Function<String, Passage>> reader;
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
    this.dimensions = new Lazy<>(() -> loader.ask(Embeddings.class, Embeddings::dimensions));
    this.labels = new Lazy<>(() -> loader.ask(Labelling.class, Labelling::labels));
    this.reader = new Lazy<>(() -> loader.ask(Tagging.class, Tagging::reader));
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
  public Ranking ranking(List<String> candidates) {
    return new HostedRanking(
        this,
        scheduler,
        () -> new ExactRanking(HostedRanking.embed(this, candidates, dimensions()), scoring.get()));
  }

  @Override
  public double threshold() {
    return threshold.get();
  }

  @Override
  public CompletionStage<Classification> classify(Image image) {
    return imageLabels.get().submit(image.digest(), image).thenApply(this::labelled);
  }

  @Override
  public CompletionStage<Classification> classify(String text) {
    return textLabels.get().submit(DigestUtils.sha256Hex(text), text).thenApply(this::labelled);
  }

  @Override
  public CompletionStage<Embedding> embedSentence(String text) {
    return sentences.get().submit(DigestUtils.sha256Hex(text), text);
  }

  @Override
  public CompletionStage<Float> relevance(String query, String text) {
    String key = DigestUtils.sha256Hex(query.length() + ":" + query + text);
    return relevance.get().submit(key, List.of(query, text)).thenApply(output -> output[0]);
  }

  /**
   * Each window is a job of its own, so a long text neither holds a worker nor outlives its caller.
   */
  @Override
  public CompletionStage<List<Entity>> entities(String text) {
    Passage passage = reader.get().apply(text);
    List<CompletableFuture<float[]>> outputs =
        passage.windows().stream()
            .map(window -> tags.get().submit(DigestUtils.sha256Hex(window.bytes()), window))
            .toList();
    return CompletableFuture.allOf(outputs.toArray(CompletableFuture<?>[]::new))
        .thenApply(
            done -> passage.entities(outputs.stream().map(CompletableFuture::join).toList()));
  }

  int dimensions() {
    return dimensions.get();
  }

  ModelLoader loader() {
    return loader;
  }

  CompletableFuture<Void> warmUp() {
    return scheduler
        .load(() -> warmUps().toArray(CompletableFuture<?>[]::new))
        .thenCompose(CompletableFuture::allOf);
  }

  private Stream<CompletableFuture<?>> warmUps() {
    Map<Part<?, ?, ?>, Supplier<CompletableFuture<?>>> samples =
        Map.of(
            Part.OBJECTS, () -> objects.get().warmUp(Painter::blankStrip),
            Part.IMAGES, () -> images.get().warmUp(Painter::blankStrip),
            Part.IMAGE_LABELS, () -> imageLabels.get().warmUp(Painter::blankStrip),
            Part.TEXTS,
                () ->
                    texts
                        .get()
                        .warmUp(() -> SAMPLE)
                        .thenCompose(done -> scheduler.load(scoring::get)),
            Part.SENTENCES, () -> sentences.get().warmUp(() -> SAMPLE),
            Part.TAGS, () -> tags.get().warmUp(() -> reader.get().apply(SAMPLE).windows().get(0)),
            Part.TEXT_LABELS, () -> textLabels.get().warmUp(() -> SAMPLE),
            Part.RELEVANCE, () -> relevance.get().warmUp(() -> List.of(SAMPLE, SAMPLE)));
    return samples.entrySet().stream()
        .filter(sample -> loader.ask(Architecture.class, sample.getKey()::isUseOf))
        .map(sample -> sample.getValue().get());
  }

  ModelStatistics statistics() {
    List<Lane.Counts> ofImages = counts(Stream.of(objects, images, imageLabels));
    List<Lane.Counts> ofTexts = counts(Stream.of(texts, sentences, textLabels, relevance, tags));
    List<Lane.Counts> counts = Stream.concat(ofImages.stream(), ofTexts.stream()).toList();
    Function<ToLongFunction<Lane.Counts>, Long> total =
        each -> counts.stream().mapToLong(each).sum();
    return new ModelStatistics(
        ofImages.stream().mapToLong(Lane.Counts::inputs).sum(),
        ofTexts.stream().mapToLong(Lane.Counts::inputs).sum(),
        total.apply(Lane.Counts::batches),
        total.apply(Lane.Counts::hits),
        total.apply(Lane.Counts::waiting),
        Duration.ofNanos(total.apply(Lane.Counts::waitedNanos)));
  }

  /** Opening a lane only to count would make the scheduler ask it for work ever after. */
  private static List<Lane.Counts> counts(Stream<Lazy<? extends Lane<?, ?>>> lanes) {
    return lanes.flatMap(lane -> lane.ifMade().stream()).map(Lane::counts).toList();
  }

  private Classification labelled(float[] scores) {
    return new Probabilities(scores, labels.get());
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
