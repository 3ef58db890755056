package io.infergate.models;

import io.infergate.api.Caller;
import io.infergate.api.Embedding;
import io.infergate.api.Fault;
import io.infergate.api.Image;
import io.infergate.api.UdfException;
import io.infergate.api.model.Matcher;
import io.infergate.api.model.Ranking;
import io.infergate.models.ExactRanking.Query;
import io.infergate.models.engine.Matrix;
import io.infergate.models.schedule.Scheduler;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Embeds a set's texts in the background, and then ranks them for groups of images. */
final class HostedRanking implements Ranking {
  private static final Logger LOG = LoggerFactory.getLogger(HostedRanking.class);
  // Enough texts in flight to fill the batches, and few enough to report progress.
  private static final int TEXTS_AT_ONCE = 1000;
  // Reading the texts' vectors from memory takes most of the time, so images share one reading.
  private static final int IMAGES_AT_ONCE = 16;

  private final Matcher matcher;
  private final Scheduler scheduler;
  private final Supplier<ExactRanking> maker;
  private final Gatherer<Query, List<Match>> queries;
  private @Nullable CompletableFuture<ExactRanking> exact;

  /** The maker may block. It is called for the first image, and again for the next if it fails. */
  HostedRanking(Matcher matcher, Scheduler scheduler, Supplier<ExactRanking> maker) {
    this.matcher = matcher;
    this.scheduler = scheduler;
    this.maker = maker;
    this.queries = new Gatherer<>(scheduler, IMAGES_AT_ONCE, group -> exact().join().best(group));
  }

  /** Blocks until the matcher has embedded them all. */
  static Matrix embed(Matcher matcher, List<String> texts, int dimensions) {
    // One caller, so that the set gets one turn among the queries. It outlasts the one that asked.
    Caller set = new Caller();
    Matrix matrix = new Matrix(texts.size(), dimensions);
    for (int done = 0; done < texts.size(); ) {
      List<String> some = texts.subList(done, Math.min(done + TEXTS_AT_ONCE, texts.size()));
      try {
        for (var each : set.run(() -> some.stream().map(matcher::embed).toList())) {
          matrix.set(done++, each.toCompletableFuture().join().toArray());
        }
      } catch (Exception e) {
        throw UdfException.from(e, Fault.INTERNAL);
      }
      if (texts.size() > TEXTS_AT_ONCE) {
        LOG.info("Embedded {} of {} candidates", done, texts.size());
      }
    }
    return matrix;
  }

  @Override
  public CompletionStage<List<Match>> best(Image image, int count) {
    if (count < 0) {
      throw new UdfException(Fault.BAD_INPUT, "top_k cannot be negative, but is " + count);
    }
    CompletableFuture<?> texts = exact();
    CompletionStage<Embedding> embedded = matcher.embed(image);
    return queries.submit(
        embedded.thenCompose(embedding -> texts.thenApply(ready -> new Query(embedding, count))));
  }

  private synchronized CompletableFuture<ExactRanking> exact() {
    if (exact == null || exact.isCompletedExceptionally()) {
      exact = scheduler.load(maker);
    }
    return exact;
  }
}
