package io.infergate.models.engine;

import static io.infergate.models.checkpoint.Checkpoint.unusable;
import static java.nio.charset.StandardCharsets.UTF_8;

import ai.djl.huggingface.tokenizers.Encoding;
import ai.djl.huggingface.tokenizers.HuggingFaceTokenizer;
import ai.djl.huggingface.tokenizers.jni.CharSpan;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Turns text into token ids, as a {@code tokenizer.json} says. It neither pads nor truncates. */
public final class Tokenizer {
  public static final String FILE = "tokenizer.json";
  public static final String CONFIG = "tokenizer_config.json";
  private static final int FIRST_CHARACTERS = 1 << 14;
  private static final int MOST_TOKENS_IN_A_WORD = 100;
  // Tokenizing takes over 300 bytes of native memory for each.
  private static final int MOST_CHARACTERS = 1 << 20;

  /** A token, the number of its word, and the code points that it covers. */
  public record Token(long id, long word, int start, int end) {}

  interface Definition {
    InputStream open() throws IOException;
  }

  private final HuggingFaceTokenizer tokenizer;

  public Tokenizer(Path file) {
    this(file, () -> Files.newInputStream(file));
  }

  Tokenizer(Path origin, Definition definition) {
    Torch.start();
    try (InputStream json = definition.open()) {
      tokenizer =
          HuggingFaceTokenizer.newInstance(json, Map.of("truncation", "false", "padding", "false"));
    } catch (IOException | RuntimeException e) {
      throw unusable("cannot load " + origin + ": " + e.getMessage());
    }
  }

  /**
   * The ids of the text's own tokens, without those that mark its start and end. Past the first
   * {@code wanted}, they may be missing or wrong: a long text is read only as far as need be.
   */
  public long[] ids(String text, int wanted) {
    for (int length = FIRST_CHARACTERS; ; length *= 2) {
      long[] ids = encode(text.substring(0, Math.min(length, text.length()))).getIds();
      if (length >= text.length() || ids.length > wanted + MOST_TOKENS_IN_A_WORD) {
        return ids;
      }
    }
  }

  /** All of its tokens, with their places. */
  public List<Token> tokens(String text) {
    Encoding encoding = encode(text);
    long[] ids = encoding.getIds();
    long[] words = encoding.getWordIds();
    CharSpan[] spans = encoding.getCharTokenSpans();
    return IntStream.range(0, ids.length)
        .mapToObj(i -> new Token(ids[i], words[i], spans[i].getStart(), spans[i].getEnd()))
        .toList();
  }

  /** The two ids that go around a text. */
  public long[] marks() {
    long[] marks = tokenizer.encode("", true, false).getIds();
    if (marks.length != 2) {
      throw unusable("its tokenizer does not put a text between a start and an end token");
    }
    return marks;
  }

  /** The ids that go around and between two texts. */
  public long[] marksOfPair() {
    return tokenizer.encode("", "", true, false).getIds();
  }

  /** Half a surrogate pair would reach native code as several characters, and shift offsets. */
  private Encoding encode(String text) {
    if (text.length() > MOST_CHARACTERS) {
      throw new UdfException(
          Fault.BAD_INPUT,
          "the model would have to read over " + MOST_CHARACTERS + " characters; split the text");
    }
    return tokenizer.encode(new String(text.getBytes(UTF_8), UTF_8), false, false);
  }
}
