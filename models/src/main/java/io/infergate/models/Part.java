package io.infergate.models;

import io.infergate.api.Embedding;
import io.infergate.api.Image;
import io.infergate.models.architecture.Architecture;
import io.infergate.models.architecture.Architecture.ClassifyingImages;
import io.infergate.models.architecture.Architecture.ClassifyingTexts;
import io.infergate.models.architecture.Architecture.Detecting;
import io.infergate.models.architecture.Architecture.EmbeddingImages;
import io.infergate.models.architecture.Architecture.EmbeddingSentences;
import io.infergate.models.architecture.Architecture.Matching;
import io.infergate.models.architecture.Architecture.Reranking;
import io.infergate.models.architecture.Architecture.Tagging;
import io.infergate.models.architecture.Candidates;
import io.infergate.models.architecture.Network;
import io.infergate.models.engine.Row;
import io.infergate.models.image.Scale;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * One thing that a model may compute. Each is loaded, queued and cached apart from the others.
 *
 * @param task the architectures that have this part
 * @param toNumbers a result as the disk cache keeps it
 * @param fromNumbers the way back, which must not load the network
 */
record Part<A extends Architecture, I, O>(
    String name,
    Class<A> task,
    BiFunction<A, Scale, Network<I, O>> network,
    Function<O, float[]> toNumbers,
    Function<A, Function<float[], O>> fromNumbers) {
  static final Part<Detecting, Image, Candidates> OBJECTS =
      new Part<>(
          "objects",
          Detecting.class,
          Detecting::objects,
          Candidates::toArray,
          model -> Candidates.reader(model.labels()));
  static final Part<EmbeddingImages, Image, Embedding> IMAGES =
      new Part<>(
          "image embeddings",
          EmbeddingImages.class,
          EmbeddingImages::images,
          Embedding::toArray,
          model -> Embedding::of);
  static final Part<Matching, String, Embedding> TEXTS =
      new Part<>(
          "text embeddings",
          Matching.class,
          (model, scale) -> model.texts(),
          Embedding::toArray,
          model -> Embedding::of);

  static final Part<EmbeddingSentences, String, Embedding> SENTENCES =
      new Part<>(
          "sentence embeddings",
          EmbeddingSentences.class,
          (model, scale) -> model.sentences(),
          Embedding::toArray,
          model -> Embedding::of);
  static final Part<ClassifyingImages, Image, float[]> IMAGE_LABELS =
      ofNumbers("image labels", ClassifyingImages.class, ClassifyingImages::probabilities);
  static final Part<ClassifyingTexts, String, float[]> TEXT_LABELS =
      ofNumbers("text labels", ClassifyingTexts.class, (model, scale) -> model.probabilities());
  static final Part<Reranking, List<String>, float[]> RELEVANCE =
      ofNumbers("relevance", Reranking.class, (model, scale) -> model.relevance());
  static final Part<Tagging, Row, float[]> TAGS =
      ofNumbers("tags", Tagging.class, (model, scale) -> model.tags());

  /** Of two uses that would each load the same weights, a single output suggests a reranker. */
  boolean isUseOf(Architecture model) {
    if (model instanceof ClassifyingTexts classifier && model instanceof Reranking) {
      return equals(classifier.labels().size() == 1 ? RELEVANCE : TEXT_LABELS);
    }
    return task.isInstance(model);
  }

  private static <A extends Architecture, I> Part<A, I, float[]> ofNumbers(
      String name, Class<A> task, BiFunction<A, Scale, Network<I, float[]>> network) {
    return new Part<>(name, task, network, Function.identity(), model -> Function.identity());
  }
}
