package io.infergate.models.architecture;

import io.infergate.api.Embedding;
import io.infergate.models.checkpoint.Checkpoint;
import io.infergate.models.checkpoint.Config;
import io.infergate.models.graph.Packing;
import io.infergate.models.schedule.Prepared;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A text encoder, pooled as sentence-transformers would: by its files, or else by the mean. */
final class SentenceEncoder implements Architecture.EmbeddingSentences {
  private static final String MODULES = "modules.json";
  private static final String LIMITS = "sentence_bert_config.json";
  private static final String PROMPTS = "config_sentence_transformers.json";

  private final Checkpoint checkpoint;
  private final TextEncoder encoder;

  SentenceEncoder(Checkpoint checkpoint, TextEncoder encoder) {
    this.checkpoint = checkpoint;
    this.encoder = encoder;
  }

  @Override
  public List<String> files() {
    return Stream.of(
            BertTokenizer.files(checkpoint).stream(),
            Stream.of(MODULES, LIMITS, PROMPTS).filter(checkpoint::has),
            poolingFile().stream())
        .flatMap(names -> names)
        .toList();
  }

  @Override
  public int dimensions() {
    return encoder.width();
  }

  @Override
  public Network<String, Embedding> sentences() {
    checkpoint.optionalConfig(PROMPTS).require("default_prompt_name");
    Config limits = checkpoint.optionalConfig(LIMITS);
    limits.require("do_lower_case", false);
    BertTokenizer tokenizer = new BertTokenizer(checkpoint, limits.integer("max_seq_length", 0));
    boolean byFirst = poolingFile().map(checkpoint::config).filter(this::poolsFirst).isPresent();
    return Network.ofTexts(
        text -> new Prepared<>(tokenizer.encode(text), Embedding::of),
        (weights, texts) ->
            Packing.unpack(
                    byFirst
                        ? encoder.encode(weights, texts, texts::firsts)
                        : texts.means(encoder.encode(weights, texts, UnaryOperator.identity())))
                .unit());
  }

  private Optional<String> poolingFile() {
    Optional<String> file = Optional.empty();
    for (Config module : checkpoint.optionalConfig(MODULES).items()) {
      switch (module.text("type", "").replaceFirst("^sentence_transformers\\..*\\.", "")) {
        case "Transformer" -> module.require("path", "");
        case "Pooling" -> file = Optional.of(module.text("path", "") + "/" + Checkpoint.CONFIG);
        case "Normalize" -> {}
        default -> throw module.unsupported("type");
      }
    }
    return file;
  }

  /** Newer files name one mode, and older ones have a flag for each. */
  private boolean poolsFirst(Config pooling) {
    pooling.require("pooling_mode", "mean", "cls");
    for (String mode :
        List.of("max_tokens", "mean_sqrt_len_tokens", "weightedmean_tokens", "lasttoken")) {
      pooling.require("pooling_mode_" + mode, false);
    }
    boolean first = pooling.flag("pooling_mode_cls_token", false);
    pooling.require("pooling_mode_mean_tokens", !first);
    return first || pooling.text("pooling_mode", "").equals("cls");
  }
}
