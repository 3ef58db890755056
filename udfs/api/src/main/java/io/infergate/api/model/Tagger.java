package io.infergate.api.model;

import java.util.List;
import java.util.concurrent.CompletionStage;

/** Finds names in texts. */
public interface Tagger {
  /** The names in a text of any length, in order. It blocks while it splits the text. */
  CompletionStage<List<Entity>> entities(String text);
}
