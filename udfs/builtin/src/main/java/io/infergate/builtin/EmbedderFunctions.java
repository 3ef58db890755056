package io.infergate.builtin;

import io.infergate.api.Dimensions;
import io.infergate.api.Embedding;
import io.infergate.api.Udf;
import io.infergate.api.model.Embedder;
import io.infergate.api.model.Models;
import java.util.concurrent.CompletionStage;

/** Functions of the model named {@code embedder}. */
public final class EmbedderFunctions {
  private static final String MODEL = "embedder";

  private final Embedder embedder;

  public EmbedderFunctions(Models models) {
    this.embedder = models.embedder(MODEL);
  }

  @Udf(description = "The text's meaning as a unit vector")
  @Dimensions(model = MODEL)
  public CompletionStage<Embedding> sentenceEmbedding(String text) {
    return embedder.embedSentence(text);
  }
}
