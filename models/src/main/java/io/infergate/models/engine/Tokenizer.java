package io.infergate.models.engine;

import static io.infergate.models.checkpoint.Checkpoint.unusable;

import ai.djl.huggingface.tokenizers.HuggingFaceTokenizer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Turns text into token ids, as a {@code tokenizer.json} says. It neither pads nor truncates. */
public final class Tokenizer {
  private final HuggingFaceTokenizer tokenizer;

  public Tokenizer(Path file) {
    Torch.start();
    try (InputStream json = Files.newInputStream(file)) {
      tokenizer =
          HuggingFaceTokenizer.newInstance(json, Map.of("truncation", "false", "padding", "false"));
    } catch (IOException | RuntimeException e) {
      throw unusable("cannot load " + file + ": " + e.getMessage());
    }
  }

  /** The ids of the text's own tokens, without those that mark its start and end. */
  public long[] ids(String text) {
    return tokenizer.encode(text, false, false).getIds();
  }
}
