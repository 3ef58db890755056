package io.infergate.models;

import static io.infergate.models.Fixtures.await;

import io.infergate.api.Caller;
import io.infergate.api.Embedding;
import io.infergate.api.Image;
import io.infergate.api.model.Matcher;
import io.infergate.api.model.Ranking;
import io.infergate.models.engine.Matrix;
import io.infergate.models.schedule.Scheduler;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;

/** Times the embedding of photos with and without picking the best five of many random vectors. */
final class RankingTimer {
  private static final int ROUNDS = 13;
  private static final int PHOTOS = 16;

  private RankingTimer() {}

  public static void main(String[] arguments) throws Exception {
    List<Image> photos;
    try (Stream<Path> files = Files.list(Path.of(arguments[0]))) {
      photos = files.sorted().limit(PHOTOS).map(Fixtures::image).toList();
    }
    int count = Integer.parseInt(arguments[1]);
    Precision precision = Precision.valueOf(arguments[2].toUpperCase(Locale.ROOT));
    HostSettings uncached =
        new HostSettings(Fixtures.defaultModels(precision).models(), 0, null, System.getenv());
    try (ModelHost host = new ModelHost(uncached);
        Scheduler scheduler = new Scheduler(1, 0)) {
      Matcher matcher = host.matcher("matcher");
      int dimensions = host.dimensions("matcher");
      Matrix texts = new Matrix(count, dimensions);
      Random random = new Random(1);
      for (int row = 0; row < count; row++) {
        texts.set(row, ExactRankingTest.unit(random, dimensions));
      }
      Embedding one = Embedding.of(1);
      ExactRanking exact =
          new ExactRanking(texts, cosine -> matcher.score(one, Embedding.of((float) cosine)));
      Ranking ranking = new HostedRanking(matcher, scheduler, () -> exact);
      report("%d photos a call".formatted(PHOTOS), photos, matcher, ranking);
      report("1 photo a call", photos.subList(0, 1), matcher, ranking);
    }
  }

  /** The host's speed drifts, so each round times both, and gives a ratio of its own. */
  private static void report(String title, List<Image> photos, Matcher matcher, Ranking ranking)
      throws Exception {
    double[] plain = new double[ROUNDS];
    double[] ratios = new double[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      plain[round] = millis(photos, matcher::embed);
      ratios[round] = millis(photos, photo -> ranking.best(photo, 5)) / plain[round];
    }
    Arrays.sort(plain);
    Arrays.sort(ratios);
    System.out.printf(
        Locale.ROOT,
        "%s, median of %d: %.1f ms to embed each, and %+.1f%% to rank too (quartiles %+.1f%%, %+.1f%%)%n",
        title,
        ROUNDS,
        plain[ROUNDS / 2],
        100 * (ratios[ROUNDS / 2] - 1),
        100 * (ratios[ROUNDS / 4] - 1),
        100 * (ratios[ROUNDS * 3 / 4] - 1));
  }

  private static double millis(List<Image> photos, Function<Image, CompletionStage<?>> work)
      throws Exception {
    long start = System.nanoTime();
    for (CompletionStage<?> result : new Caller().run(() -> photos.stream().map(work).toList())) {
      await(result);
    }
    return (System.nanoTime() - start) / 1e6 / photos.size();
  }
}
