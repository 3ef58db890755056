package io.infergate.api.model;

import io.infergate.api.Embedding;
import java.util.List;

/** Texts that a {@link Matcher} has embedded, ready to be compared with any image. */
public interface Ranking {
  /** A text's index in the list that was ranked, and its {@link Matcher#score}. */
  record Match(int index, float score) {}

  /** Exactly the {@code count} best texts, best first. Of equal scores, the earlier text wins. */
  List<Match> best(Embedding image, int count);
}
