package io.infergate.models.architecture;

import static io.infergate.models.checkpoint.Checkpoint.unusable;
import static java.util.stream.LongStream.concat;

import io.infergate.models.checkpoint.Checkpoint;
import io.infergate.models.checkpoint.Config;
import io.infergate.models.engine.Row;
import io.infergate.models.engine.Tokenizer;
import io.infergate.models.engine.WordPieces;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Texts between a start and an end token, cut to the length that the model takes. */
final class BertTokenizer {
  private static final String VOCABULARY = "vocab.txt";
  private static final String ADDED = "added_tokens.json";

  private final Tokenizer tokenizer;
  private final long start;
  private final long end;
  private final boolean takesPairs;
  private final int room;

  /** A {@code limit} of 0 leaves the number of tokens to the checkpoint. */
  BertTokenizer(Checkpoint checkpoint, int limit) {
    Config config = checkpoint.optionalConfig(Tokenizer.CONFIG);
    config.require("truncation_side", "right");
    this.tokenizer =
        checkpoint.has(Tokenizer.FILE)
            ? new Tokenizer(checkpoint.file(Tokenizer.FILE))
            : wordPieces(checkpoint, config);
    long[] marks = tokenizer.marks();
    this.start = marks[0];
    this.end = marks[1];
    this.takesPairs = Arrays.equals(tokenizer.marksOfPair(), new long[] {start, end, end});
    int positions = checkpoint.config(Checkpoint.CONFIG).integer("max_position_embeddings", 512);
    double wanted = limit > 0 ? limit : config.number("model_max_length", positions);
    this.room = (int) Math.min(wanted, positions) - marks.length;
  }

  static List<String> files(Checkpoint checkpoint) {
    Stream<String> own =
        checkpoint.has(Tokenizer.FILE)
            ? Stream.of(Tokenizer.FILE)
            : Stream.concat(Stream.of(VOCABULARY), Stream.of(ADDED).filter(checkpoint::has));
    return Stream.concat(own, Stream.of(Tokenizer.CONFIG).filter(checkpoint::has)).toList();
  }

  /** How many of a text's own tokens fit. */
  int room() {
    return room;
  }

  List<Tokenizer.Token> tokens(String text) {
    return tokenizer.tokens(text);
  }

  Row encode(String text) {
    return frame(tokenizer.ids(text, room));
  }

  Row frame(long[] ids) {
    long[] framed = concat(LongStream.of(start), closed(ids, room)).toArray();
    return Row.ofText(framed, framed.length);
  }

  /** The longer of the two is cut first. */
  Row encode(String firstText, String secondText) {
    if (!takesPairs) {
      throw unusable("its tokenizer does not join two texts as BERT's does");
    }
    long[] first = tokenizer.ids(firstText, room);
    long[] second = tokenizer.ids(secondText, room);
    int both = room - 1;
    int ofShorter = Math.min(Math.min(first.length, second.length), both / 2);
    int ofFirst =
        first.length <= second.length ? ofShorter : Math.min(first.length, both - ofShorter);
    LongStream ids = concat(closed(first, ofFirst), closed(second, both - ofFirst));
    return Row.ofText(concat(LongStream.of(start), ids).toArray(), ofFirst + 2);
  }

  private LongStream closed(long[] ids, int most) {
    return concat(Arrays.stream(ids).limit(most), LongStream.of(end));
  }

  /** Older checkpoints have only a list of word pieces. */
  private static Tokenizer wordPieces(Checkpoint checkpoint, Config config) {
    config.require(
        "tokenizer_class",
        "BertTokenizer",
        "BertTokenizerFast",
        "DistilBertTokenizer",
        "DistilBertTokenizerFast");
    config.require("do_basic_tokenize", true);
    config.require("never_split", List.of());
    for (String role : List.of("cls", "sep", "unk", "pad", "mask")) {
      config.require(role + "_token", "[" + role.toUpperCase(Locale.ROOT) + "]");
    }
    if (!checkpoint.optionalConfig(ADDED).items().isEmpty()) {
      throw unusable("the tokens in " + ADDED + " are supported only with a " + Tokenizer.FILE);
    }
    boolean lowers = config.flag("do_lower_case", true);
    return new WordPieces(
            lowers,
            config.flag("strip_accents", lowers),
            config.flag("tokenize_chinese_chars", true))
        .tokenizer(checkpoint.file(VOCABULARY));
  }
}
