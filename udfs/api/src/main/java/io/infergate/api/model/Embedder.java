package io.infergate.api.model;

import io.infergate.api.Embedding;
import java.util.concurrent.CompletionStage;

/** Turns texts into unit vectors, which lie close together for similar meanings. */
public interface Embedder {
  CompletionStage<Embedding> embedSentence(String text);
}
