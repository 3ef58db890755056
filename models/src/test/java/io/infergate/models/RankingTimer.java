package io.infergate.models;

import static io.infergate.models.Fixtures.await;

import io.infergate.api.Embedding;
import io.infergate.api.Image;
import io.infergate.api.model.Matcher;
import io.infergate.api.model.Ranking;
import io.infergate.models.engine.Matrix;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;

/** Times the embedding of photos with and without picking the best five of many random vectors. */
final class RankingTimer {
  private static final int ROUNDS = 5;
  private static final int PHOTOS = 16;

  private RankingTimer() {}

  public static void main(String[] arguments) throws IOException {
    List<Image> photos;
    try (Stream<Path> files = Files.list(Path.of(arguments[0]))) {
      photos = files.sorted().limit(PHOTOS).map(Fixtures::image).toList();
    }
    int count = Integer.parseInt(arguments[1]);
    Precision precision = Precision.valueOf(arguments[2].toUpperCase(Locale.ROOT));
    HostSettings uncached =
        new HostSettings(Fixtures.defaultModels(precision).models(), 0, null, System.getenv());
    try (ModelHost host = new ModelHost(uncached)) {
      Matcher matcher = host.matcher("matcher");
      int dimensions = host.dimensions("matcher");
      Matrix texts = new Matrix(count, dimensions);
      Random random = new Random(1);
      for (int row = 0; row < count; row++) {
        texts.set(row, ExactRankingTest.unit(random, dimensions));
      }
      Embedding one = Embedding.of(1);
      Ranking ranking =
          new ExactRanking(texts, cosine -> matcher.score(one, Embedding.of((float) cosine)));
      double plain = Double.MAX_VALUE;
      double ranked = Double.MAX_VALUE;
      for (int round = 0; round < ROUNDS; round++) {
        plain = Math.min(plain, millis(photos, matcher::embed));
        ranked =
            Math.min(
                ranked,
                millis(
                    photos,
                    photo -> matcher.embed(photo).thenApply(image -> ranking.best(image, 5))));
      }
      System.out.printf(
          Locale.ROOT,
          "ms a photo, best of %d: %.1f embedded, %.1f ranked too (%+.1f%%)%n",
          ROUNDS,
          plain,
          ranked,
          100 * (ranked / plain - 1));
    }
  }

  private static double millis(List<Image> photos, Function<Image, CompletionStage<?>> work) {
    long start = System.nanoTime();
    for (CompletionStage<?> result : photos.stream().map(work).toList()) {
      await(result);
    }
    return (System.nanoTime() - start) / 1e6 / photos.size();
  }
}
