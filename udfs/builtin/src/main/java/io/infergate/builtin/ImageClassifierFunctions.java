package io.infergate.builtin;

import io.infergate.api.Default;
import io.infergate.api.Image;
import io.infergate.api.Udf;
import io.infergate.api.model.Classifier;
import io.infergate.api.model.Label;
import io.infergate.api.model.Models;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** Functions of the model named {@code image_classifier}. */
public final class ImageClassifierFunctions {
  private final Classifier classifier;

  public ImageClassifierFunctions(Models models) {
    this.classifier = models.classifier("image_classifier");
  }

  @Udf(description = "The likeliest labels of the image, best first")
  public CompletionStage<List<Label>> classifyImage(Image image, @Default("5") int topK) {
    return classifier.classify(image).thenApply(all -> all.top(topK));
  }

  @Udf(description = "The probability of one of classify_image's labels")
  public CompletionStage<Float> labelScore(Image image, String label) {
    return classifier.classify(image).thenApply(all -> all.score(label));
  }
}
