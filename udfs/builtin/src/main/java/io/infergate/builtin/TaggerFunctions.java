package io.infergate.builtin;

import io.infergate.api.Udf;
import io.infergate.api.model.Entity;
import io.infergate.api.model.Models;
import io.infergate.api.model.Tagger;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** Functions of the model named {@code tagger}. */
public final class TaggerFunctions {
  private final Tagger tagger;

  public TaggerFunctions(Models models) {
    this.tagger = models.tagger("tagger");
  }

  @Udf(description = "A row for each name in the text, with its kind and position")
  public CompletionStage<List<Entity>> entities(String text) {
    return tagger.entities(text);
  }
}
