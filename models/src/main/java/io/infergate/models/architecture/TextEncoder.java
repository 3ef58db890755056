package io.infergate.models.architecture;

import io.infergate.models.checkpoint.Checkpoint;
import io.infergate.models.checkpoint.Config;
import io.infergate.models.graph.Attention;
import io.infergate.models.graph.FeedForward;
import io.infergate.models.graph.Packing;
import io.infergate.models.graph.Tensor;
import io.infergate.models.graph.Weights;
import java.util.List;
import java.util.function.UnaryOperator;

/** A post-norm transformer over texts. Its checkpoint's head decides what it is for. */
abstract class TextEncoder {
  /** One layer's blocks, and the names of the norms that follow them. */
  record Layer(
      Weights weights,
      Attention attention,
      String attentionNorm,
      FeedForward feedForward,
      String outputNorm) {}

  private final String prefix;
  private final int layers;
  private final int width;
  private final double epsilon;

  TextEncoder(String prefix, int layers, int width, double epsilon) {
    this.prefix = prefix;
    this.layers = layers;
    this.width = width;
    this.epsilon = epsilon;
  }

  static Architecture withHead(Checkpoint checkpoint, Config config, TextEncoder encoder) {
    List<Config> named = config.section("architectures").items();
    String name = named.isEmpty() ? "BertModel" : named.get(0).asText();
    return switch (name.replaceFirst("^(Distil)?Bert", "")) {
      case "Model", "ForMaskedLM", "ForPreTraining" -> new SentenceEncoder(checkpoint, encoder);
      case "ForSequenceClassification" -> new SequenceClassifier(checkpoint, config, encoder);
      case "ForTokenClassification" -> new TokenClassifier(checkpoint, config, encoder);
      default -> throw config.unsupported("architectures");
    };
  }

  abstract Tensor embed(Weights embeddings, Packing texts);

  abstract Layer layer(Weights model, int index);

  /** What a classifier reads, from a text's first token. */
  abstract Tensor pool(Weights weights, Tensor first);

  final int width() {
    return width;
  }

  /** A checkpoint without a head has its weights at the top. */
  final Weights trunk(Weights weights) {
    return weights.has("embeddings.word_embeddings.weight") ? weights : weights.at(prefix);
  }

  /** The tokens that {@code wanted} picks. The last layer finishes no others. */
  final Tensor encode(Weights weights, Packing texts, UnaryOperator<Tensor> wanted) {
    Weights embeddings = trunk(weights).at("embeddings");
    Tensor tokens = embeddings.layerNorm("LayerNorm", embed(embeddings, texts), epsilon);
    for (int index = 0; index < layers; index++) {
      Layer layer = layer(trunk(weights), index);
      UnaryOperator<Tensor> kept = index == layers - 1 ? wanted : UnaryOperator.identity();
      Tensor mixed = kept.apply(texts.attend(layer.attention(), tokens));
      tokens = layer.attention().output().addTo(kept.apply(tokens), mixed);
      tokens = layer.weights().layerNorm(layer.attentionNorm(), tokens, epsilon);
      tokens = layer.feedForward().addTo(tokens, tokens);
      tokens = layer.weights().layerNorm(layer.outputNorm(), tokens, epsilon);
    }
    return tokens;
  }
}
