package io.infergate.models;

import io.infergate.api.Embedding;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.api.model.Matcher;
import io.infergate.api.model.Ranking;
import io.infergate.models.engine.Matrix;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.CompletionStage;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the best texts in two steps. The engine's cosines rule out nearly all, and the few that are
 * left get the very score that {@code match_score} gives, which rounds in another order.
 */
final class ExactRanking implements Ranking {
  private static final Logger LOG = LoggerFactory.getLogger(ExactRanking.class);
  // Enough texts in flight to fill the batches, and few enough to report progress.
  private static final int TEXTS_AT_ONCE = 1000;

  private final Matrix texts;
  private final DoubleUnaryOperator scoring;

  ExactRanking(Matrix texts, DoubleUnaryOperator scoring) {
    this.texts = texts;
    this.scoring = scoring;
  }

  /** Blocks until the matcher has embedded them all. */
  static Matrix embed(Matcher matcher, List<String> texts, int dimensions) {
    Matrix matrix = new Matrix(texts.size(), dimensions);
    for (int done = 0; done < texts.size(); ) {
      List<String> some = texts.subList(done, Math.min(done + TEXTS_AT_ONCE, texts.size()));
      for (CompletionStage<Embedding> each : some.stream().map(matcher::embed).toList()) {
        matrix.set(done++, each.toCompletableFuture().join().toArray());
      }
      if (texts.size() > TEXTS_AT_ONCE) {
        LOG.info("Embedded {} of {} candidates", done, texts.size());
      }
    }
    return matrix;
  }

  @Override
  public List<Match> best(Embedding image, int count) {
    if (count < 0) {
      throw new UdfException(Fault.BAD_INPUT, "top_k cannot be negative, but is " + count);
    }
    float[] cosines = texts.times(image.toArray());
    if (count == 0 || cosines.length == 0) {
      return List.of();
    }
    // However a product of unit vectors is summed, rounding moves it by less than half of this.
    double slack = (image.dimensions() + 1) * (double) Math.ulp(1f);
    float floor = score(leastOfBest(cosines, count) - slack);
    // Scores are compared, since a sigmoid rounds many cosines to one score.
    return IntStream.range(0, cosines.length)
        .filter(index -> score(cosines[index] + slack) >= floor)
        .mapToObj(index -> new Match(index, score(image.dot(Embedding.of(texts.get(index))))))
        .sorted(Comparator.comparingDouble(Match::score).reversed())
        .limit(count)
        .toList();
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
