package io.infergate.models;

import io.infergate.api.Embedding;
import io.infergate.api.model.Ranking.Match;
import io.infergate.models.engine.Matrix;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/**
 * Finds the best texts in two steps. The engine's cosines rule out nearly all, and the few that are
 * left get the very score that {@code match_score} gives, which rounds in another order.
 */
final class ExactRanking {
  private static final int HALVINGS = 32;

  /** Asks for an image's {@code count} best texts. */
  record Query(Embedding image, int count) {}

  private final Matrix texts;
  private final DoubleUnaryOperator scoring;

  ExactRanking(Matrix texts, DoubleUnaryOperator scoring) {
    this.texts = texts;
    this.scoring = scoring;
  }

  List<List<Match>> best(List<Query> queries) {
    float[][] cosines =
        texts.times(queries.stream().map(query -> query.image().toArray()).toList());
    return IntStream.range(0, queries.size())
        .mapToObj(i -> best(queries.get(i).image(), queries.get(i).count(), cosines[i]))
        .toList();
  }

  private List<Match> best(Embedding image, int count, float[] cosines) {
    if (count == 0 || cosines.length == 0) {
      return List.of();
    }
    // However a product of unit vectors is summed, rounding moves it by less than half of this.
    double slack = (image.dimensions() + 1) * (double) Math.ulp(1f);
    double floor = belowAllTiedWith(leastOfBest(cosines, count) - slack) - slack;
    return IntStream.range(0, cosines.length)
        .filter(index -> cosines[index] >= floor)
        .mapToObj(index -> new Match(index, score(image.dot(Embedding.of(texts.get(index))))))
        .sorted(Comparator.comparingDouble(Match::score).reversed())
        .limit(count)
        .toList();
  }

  /** A sigmoid rounds many cosines to one score, and the least of those may be the earliest. */
  private double belowAllTiedWith(double cosine) {
    double below = -2;
    double tied = cosine;
    for (int i = 0; i < HALVINGS; i++) {
      double middle = (below + tied) / 2;
      if (score(middle) < score(cosine)) {
        below = middle;
      } else {
        tied = middle;
      }
    }
    return below;
  }

  private float score(double cosine) {
    return (float) scoring.applyAsDouble(cosine);
  }

  private static float leastOfBest(float[] values, int count) {
    PriorityQueue<Float> best = new PriorityQueue<>();
    for (float value : values) {
      if (best.size() < count) {
        best.add(value);
      } else if (value > best.element()) {
        best.remove();
        best.add(value);
      }
    }
    return best.element();
  }
}
