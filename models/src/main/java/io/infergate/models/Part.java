package io.infergate.models;

import io.infergate.api.Embedding;
import io.infergate.api.Image;
import io.infergate.models.architecture.Architecture;
import io.infergate.models.architecture.Architecture.Detecting;
import io.infergate.models.architecture.Architecture.Matching;
import io.infergate.models.architecture.Candidates;
import io.infergate.models.architecture.Network;
import io.infergate.models.image.Scale;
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
  static final Part<Matching, Image, Embedding> IMAGES =
      new Part<>(
          "image embeddings",
          Matching.class,
          Matching::images,
          Embedding::toArray,
          model -> Embedding::of);
  static final Part<Matching, String, Embedding> TEXTS =
      new Part<>(
          "text embeddings",
          Matching.class,
          (model, scale) -> model.texts(),
          Embedding::toArray,
          model -> Embedding::of);
}
