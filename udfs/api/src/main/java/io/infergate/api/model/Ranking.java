package io.infergate.api.model;

import io.infergate.api.Image;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** Texts that a {@link Matcher} embeds once, to compare them with any image. */
public interface Ranking {
  /** A text's index in the list that was ranked, and its {@link Matcher#score}. */
  record Match(int index, float score) {}

  /** Exactly the {@code count} best texts, best first. Of equal scores, the earlier text wins. */
  CompletionStage<List<Match>> best(Image image, int count);
}
