package io.infergate.models;

import static org.assertj.core.api.Assertions.assertThat;

import io.infergate.api.Embedding;
import io.infergate.api.model.Ranking;
import io.infergate.models.ExactRanking.Query;
import io.infergate.models.engine.Matrix;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExactRankingTest {
  private static final int DIMENSIONS = 48;
  private static final int TEXTS = 10_000;

  /** A steep slope rounds hundreds of different cosines to a score of 1, or of 0. */
  @ParameterizedTest
  @CsvSource({"2, 0", "2, 1", "2, 7", "2, 20000", "100, 5", "100, 3000", "10000, 9000"})
  void equalsSortingEveryScore(double slope, int count) {
    DoubleUnaryOperator scoring = cosine -> 1 / (1 + Math.exp(-slope * cosine));
    Random random = new Random(1);
    Matrix texts = new Matrix(TEXTS, DIMENSIONS);
    for (int row = 0; row < TEXTS; row++) {
      texts.set(row, row < TEXTS / 2 ? unit(random, DIMENSIONS) : texts.get(row - TEXTS / 2));
    }
    List<Query> queries =
        Stream.of(count, 3, count)
            .map(each -> new Query(Embedding.of(unit(random, DIMENSIONS)), each))
            .toList();

    assertThat(new ExactRanking(texts, scoring).best(queries))
        .isEqualTo(queries.stream().map(query -> sorted(texts, scoring, query)).toList());
  }

  private static List<Ranking.Match> sorted(
      Matrix texts, DoubleUnaryOperator scoring, Query query) {
    return IntStream.range(0, TEXTS)
        .mapToObj(
            row ->
                new Ranking.Match(
                    row,
                    (float) scoring.applyAsDouble(query.image().dot(Embedding.of(texts.get(row))))))
        .sorted(
            Comparator.comparing((Ranking.Match match) -> -match.score())
                .thenComparing(Ranking.Match::index))
        .limit(query.count())
        .toList();
  }

  static float[] unit(Random random, int dimensions) {
    double[] raw = DoubleStream.generate(random::nextGaussian).limit(dimensions).toArray();
    double length = Math.sqrt(Arrays.stream(raw).map(value -> value * value).sum());
    float[] vector = new float[dimensions];
    for (int i = 0; i < dimensions; i++) {
      vector[i] = (float) (raw[i] / length);
    }
    return vector;
  }
}
