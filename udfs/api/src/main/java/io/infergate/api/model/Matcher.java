package io.infergate.api.model;

import io.infergate.api.Embedding;
import io.infergate.api.Image;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** Puts images and texts in one space, as unit vectors. */
public interface Matcher {
  CompletionStage<Embedding> embed(Image image);

  CompletionStage<Embedding> embed(String text);

  /**
   * How well the text describes the image: a probability for SigLIP, and the cosine for CLIP. It
   * costs one dot product.
   */
  float score(Embedding image, Embedding text);

  /** Its first use embeds all these texts, through the cache. Keep it, to do that once. */
  Ranking ranking(List<String> texts);

  /** The configured score above which a pair counts as a match. */
  double threshold();
}
