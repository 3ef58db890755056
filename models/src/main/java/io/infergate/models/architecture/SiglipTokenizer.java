package io.infergate.models.architecture;

import io.infergate.models.checkpoint.Checkpoint;
import io.infergate.models.checkpoint.Config;
import io.infergate.models.engine.Row;
import io.infergate.models.engine.Tokenizer;
import java.util.Arrays;
import java.util.regex.Pattern;

/** Text as SigLIP saw it in training: without punctuation, and padded with end tokens. */
final class SiglipTokenizer {
  private static final String END = "</s>";
  // The file spares these three of ASCII's punctuation, and transformers does not. Without them no
  // text can spell a control token either: "</s>" in a row is HTML, not the end of the text.
  private static final Pattern SPARED = Pattern.compile("[/<>]");

  private final Tokenizer tokenizer;
  private final int length;
  private final long end;

  SiglipTokenizer(Checkpoint checkpoint, int length) {
    Config config = checkpoint.config(Tokenizer.CONFIG);
    config.require("tokenizer_class", "SiglipTokenizer");
    config.require("do_lower_case", true);
    config.require("eos_token", END);
    config.require("pad_token", END);
    this.tokenizer = new Tokenizer(checkpoint.file(Tokenizer.FILE));
    this.length = length;
    this.end = tokenizer.ids(END, 1)[0];
  }

  Row encode(String text) {
    long[] words = tokenizer.ids(SPARED.matcher(text).replaceAll(""), length);
    long[] ids = Arrays.copyOf(words, length);
    Arrays.fill(ids, Math.min(words.length, length - 1), length, end);
    return Row.ofTokens(ids);
  }
}
