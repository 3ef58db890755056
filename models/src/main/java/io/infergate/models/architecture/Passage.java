package io.infergate.models.architecture;

import io.infergate.api.model.Entity;
import io.infergate.models.engine.Row;
import io.infergate.models.engine.Tokenizer;
import java.util.ArrayList;
import java.util.List;

/**
 * A text of any length, as overlapping windows of tokens. A word takes the tag of its first token,
 * from the window that gives it the most context.
 */
public final class Passage {
  private static final String OUTSIDE = "O";

  private record Word(String tag, float score, int start, int end) {
    String label() {
      return tag.replaceFirst("^[BI]-", "");
    }

    boolean continues(Word previous) {
      return !tag.startsWith("B-") && label().equals(previous.label());
    }
  }

  private final String text;
  private final List<String> tags;
  private final List<Tokenizer.Token> tokens;
  private final List<Row> windows = new ArrayList<>();
  private final int overlap;
  private final int step;

  Passage(String text, BertTokenizer tokenizer, List<String> tags) {
    this.text = text;
    this.tags = tags;
    this.tokens = tokenizer.tokens(text);
    this.overlap = tokenizer.room() / 4;
    this.step = tokenizer.room() - overlap;
    for (int start = 0, end = 0; end < tokens.size(); start += step) {
      end = Math.min(start + tokenizer.room(), tokens.size());
      windows.add(
          tokenizer.frame(
              tokens.subList(start, end).stream().mapToLong(Tokenizer.Token::id).toArray()));
    }
  }

  public List<Row> windows() {
    return windows;
  }

  /** From the network's output for each window. */
  public List<Entity> entities(List<float[]> outputs) {
    List<Word> words = words(outputs);
    int[] codePoints = text.codePoints().toArray();
    List<Entity> entities = new ArrayList<>();
    for (int from = 0, to = 1; from < words.size(); from = to++) {
      while (to < words.size() && words.get(to).continues(words.get(from))) {
        to++;
      }
      Word first = words.get(from);
      if (!first.label().equals(OUTSIDE)) {
        int end = words.get(to - 1).end();
        String name = new String(codePoints, first.start(), end - first.start());
        double score =
            words.subList(from, to).stream().mapToDouble(Word::score).sum() / (to - from);
        entities.add(new Entity(name, first.label(), (float) score, first.start(), end));
      }
    }
    return entities;
  }

  private List<Word> words(List<float[]> outputs) {
    List<Word> words = new ArrayList<>();
    for (int from = 0, to = 1; from < tokens.size(); from = to++) {
      while (to < tokens.size() && tokens.get(to).word() == tokens.get(from).word()) {
        to++;
      }
      int window = Math.min(Math.max(0, from - overlap / 2) / step, windows.size() - 1);
      float[] output = outputs.get(window);
      int at = 2 * (1 + from - window * step); // A window opens with its start token.
      String tag = tags.get((int) output[at + 1]);
      words.add(new Word(tag, output[at], tokens.get(from).start(), tokens.get(to - 1).end()));
    }
    return words;
  }
}
