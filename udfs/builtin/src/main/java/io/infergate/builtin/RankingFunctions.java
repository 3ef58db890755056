package io.infergate.builtin;

import io.infergate.api.Default;
import io.infergate.api.Image;
import io.infergate.api.TextSets;
import io.infergate.api.TextSets.TextSet;
import io.infergate.api.Udf;
import io.infergate.api.model.Matcher;
import io.infergate.api.model.Models;
import io.infergate.api.model.Ranking;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;

/** Picks texts out of a configured set, with the model named {@code matcher}. */
public final class RankingFunctions {
  /** One row of {@code best_matches}. */
  public record BestMatch(String id, String text, float score) {}

  private final Matcher matcher;
  private final TextSets sets;
  private final Map<String, Latest> byName = new ConcurrentHashMap<>();

  public RankingFunctions(Models models, TextSets sets) {
    this.matcher = models.matcher("matcher");
    this.sets = sets;
  }

  // Not deterministic, since a set's file may change.
  @Udf(
      description = "The texts of a configured set that best describe the image, best first",
      deterministic = false)
  public CompletionStage<List<BestMatch>> bestMatches(
      Image image, String candidates, @Default("5") int topK) {
    TextSet set = sets.named(candidates);
    Ranking ranking = byName.computeIfAbsent(candidates, name -> new Latest()).rankingOf(set);
    return matcher
        .embed(image)
        .thenApply(
            embedding ->
                ranking.best(embedding, topK).stream().map(match -> row(set, match)).toList());
  }

  private static BestMatch row(TextSet set, Ranking.Match match) {
    return new BestMatch(
        set.ids().get(match.index()), set.texts().get(match.index()), match.score());
  }

  /** The ranking of one set's current texts. Callers wait while the first of them makes it. */
  private final class Latest {
    private final IdentityHashMap<TextSet, Ranking> atMostOne = new IdentityHashMap<>();

    synchronized Ranking rankingOf(TextSet set) {
      if (!atMostOne.containsKey(set)) {
        atMostOne.clear();
      }
      return atMostOne.computeIfAbsent(set, changed -> matcher.ranking(changed.texts()));
    }
  }
}
