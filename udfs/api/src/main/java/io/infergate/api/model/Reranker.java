package io.infergate.api.model;

import java.util.concurrent.CompletionStage;

/** Reads a query and a text together, to judge how well the text answers it. */
public interface Reranker {
  /** Higher is better. The scale is the model's own. */
  CompletionStage<Float> relevance(String query, String text);
}
