package io.infergate.builtin;

import io.infergate.api.Dimensions;
import io.infergate.api.Embedding;
import io.infergate.api.Image;
import io.infergate.api.PreparedBy;
import io.infergate.api.Udf;
import io.infergate.api.model.Matcher;
import io.infergate.api.model.Models;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** Functions of the model named {@code matcher}. */
public final class MatchFunctions {
  private static final String MODEL = "matcher";

  private final Matcher matcher;

  public MatchFunctions(Models models) {
    this.matcher = models.matcher(MODEL);
  }

  @Udf(description = "The image as a unit vector in the matcher's space")
  @Dimensions(model = MODEL)
  public CompletionStage<Embedding> imageEmbedding(Image image) {
    return matcher.embed(image);
  }

  @Udf(description = "The text as a unit vector in the matcher's space")
  @Dimensions(model = MODEL)
  public CompletionStage<Embedding> textEmbedding(String text) {
    return matcher.embed(text);
  }

  @Udf(description = "How well the text describes the image")
  public float matchScore(
      @PreparedBy("imageEmbedding") Embedding image, @PreparedBy("textEmbedding") Embedding text) {
    return matcher.score(image, text);
  }

  @Udf(description = "Whether match_score is above the threshold, by default the matcher's own")
  public boolean isMatch(
      @PreparedBy("imageEmbedding") Embedding image,
      @PreparedBy("textEmbedding") Embedding text,
      Optional<Double> threshold) {
    return matcher.score(image, text) > threshold.orElse(matcher.threshold());
  }
}
