package io.infergate.builtin;

import io.infergate.api.Default;
import io.infergate.api.Image;
import io.infergate.api.TextSets;
import io.infergate.api.TextSets.TextSet;
import io.infergate.api.Udf;
import io.infergate.api.model.Matcher;
import io.infergate.api.model.Models;
import io.infergate.api.model.Ranking;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;

/** Picks texts out of a configured set, with the model named {@code matcher}. */
public final class RankingFunctions {
  /** One row of {@code best_matches}. */
  public record BestMatch(String id, String text, float score) {}

  private record Ranked(TextSet set, Ranking ranking) {}

  private final Matcher matcher;
  private final TextSets sets;
  private final Map<String, Ranked> latest = new ConcurrentHashMap<>();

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
    Ranked ranked = current(candidates);
    return ranked
        .ranking()
        .best(image, topK)
        .thenApply(matches -> matches.stream().map(match -> row(ranked.set(), match)).toList());
  }

  private Ranked current(String candidates) {
    return latest.compute(
        candidates,
        (name, known) -> {
          TextSet set = sets.named(name);
          return known != null && known.set().equals(set)
              ? known
              : new Ranked(set, matcher.ranking(set.texts()));
        });
  }

  private static BestMatch row(TextSet set, Ranking.Match match) {
    return new BestMatch(
        set.ids().get(match.index()), set.texts().get(match.index()), match.score());
  }
}
