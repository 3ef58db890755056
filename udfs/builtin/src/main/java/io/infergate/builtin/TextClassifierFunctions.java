package io.infergate.builtin;

import io.infergate.api.Udf;
import io.infergate.api.model.Classifier;
import io.infergate.api.model.Label;
import io.infergate.api.model.Models;
import java.util.concurrent.CompletionStage;

/** Functions of the model named {@code text_classifier}. */
public final class TextClassifierFunctions {
  private final Classifier classifier;

  public TextClassifierFunctions(Models models) {
    this.classifier = models.classifier("text_classifier");
  }

  @Udf(description = "The likeliest label of the text")
  public CompletionStage<Label> classifyText(String text) {
    return classifier.classify(text).thenApply(all -> all.top(1).get(0));
  }
}
