package io.infergate.models.architecture;

import static io.infergate.models.checkpoint.Checkpoint.unusable;

import io.infergate.models.checkpoint.Checkpoint;
import io.infergate.models.checkpoint.Config;
import io.infergate.models.graph.Packing;
import io.infergate.models.graph.Tensor;
import io.infergate.models.graph.Weights;
import io.infergate.models.schedule.Prepared;
import java.util.List;

/** A text encoder with one output for each label. With a single output it can score pairs too. */
final class SequenceClassifier implements Architecture.ClassifyingTexts, Architecture.Reranking {
  private static final String IDENTITY = "torch.nn.modules.linear.Identity";
  private static final String SIGMOID = "torch.nn.modules.activation.Sigmoid";

  private final Checkpoint checkpoint;
  private final Config config;
  private final TextEncoder encoder;

  SequenceClassifier(Checkpoint checkpoint, Config config, TextEncoder encoder) {
    this.checkpoint = checkpoint;
    this.config = config;
    this.encoder = encoder;
  }

  @Override
  public List<String> files() {
    return BertTokenizer.files(checkpoint);
  }

  @Override
  public List<String> labels() {
    return Labels.of(checkpoint, config, "classifier");
  }

  @Override
  public Network<String, float[]> probabilities() {
    BertTokenizer tokenizer = new BertTokenizer(checkpoint, 0);
    return Network.ofTexts(
        text -> new Prepared<>(tokenizer.encode(text), output -> output),
        (weights, texts) -> Labels.probabilities(config, labels(), logits(weights, texts)));
  }

  @Override
  public Network<List<String>, float[]> relevance() {
    if (labels().size() != 1) {
      throw unusable("a reranker has one output, but this model has " + labels().size());
    }
    // sentence-transformers has kept the activation under two names.
    boolean isOld = !config.section("sentence_transformers").has("activation_fn");
    Config section = isOld ? config : config.section("sentence_transformers");
    String key = isOld ? "sbert_ce_default_activation_function" : "activation_fn";
    section.require(key, IDENTITY, SIGMOID);
    boolean isRaw = section.text(key, SIGMOID).equals(IDENTITY);
    BertTokenizer tokenizer = new BertTokenizer(checkpoint, 0);
    return Network.ofTexts(
        pair -> new Prepared<>(tokenizer.encode(pair.get(0), pair.get(1)), output -> output),
        (weights, texts) -> isRaw ? logits(weights, texts) : logits(weights, texts).sigmoid());
  }

  private Tensor logits(Weights weights, Packing texts) {
    Tensor first = Packing.unpack(encoder.encode(weights, texts, texts::firsts));
    return weights.linear("classifier").apply(encoder.pool(weights, first));
  }
}
