package io.infergate.builtin;

import io.infergate.api.Udf;
import io.infergate.api.model.Models;
import io.infergate.api.model.Reranker;
import java.util.concurrent.CompletionStage;

/** Functions of the model named {@code reranker}. */
public final class RerankerFunctions {
  private final Reranker reranker;

  public RerankerFunctions(Models models) {
    this.reranker = models.reranker("reranker");
  }

  @Udf(description = "How well the text answers the query; higher is better")
  public CompletionStage<Float> rerank(String query, String text) {
    return reranker.relevance(query, text);
  }
}
