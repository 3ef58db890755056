package io.infergate.models.architecture;

import io.infergate.models.checkpoint.Config;
import io.infergate.models.graph.Activation;
import io.infergate.models.graph.Packing;
import io.infergate.models.graph.Tensor;
import io.infergate.models.graph.Weights;
import java.util.Map;

/** BERT (Devlin et al., 2018). */
final class Bert extends TextEncoder {
  private final int heads;
  private final Activation activation;

  Bert(Config config) {
    super(
        "bert",
        config.integer("num_hidden_layers", 12),
        config.integer("hidden_size", 768),
        config.number("layer_norm_eps", 1e-12));
    config.require("position_embedding_type", "absolute");
    config.require("is_decoder", false);
    config.require("pruned_heads", Map.of());
    this.heads = config.integer("num_attention_heads", 12);
    this.activation = Activation.of(config, "hidden_act", "gelu");
  }

  @Override
  Tensor embed(Weights embeddings, Packing texts) {
    return embeddings
        .tensor("word_embeddings.weight")
        .lookUp(texts.ids())
        .plus(embeddings.tensor("token_type_embeddings.weight").lookUp(texts.segments()))
        .plus(embeddings.tensor("position_embeddings.weight").lookUp(texts.positions()));
  }

  @Override
  Layer layer(Weights model, int index) {
    Weights layer = model.at("encoder.layer." + index);
    return new Layer(
        layer,
        layer
            .at("attention")
            .attention("self.query", "self.key", "self.value", "output.dense", heads),
        "attention.output.LayerNorm",
        layer.feedForward("intermediate.dense", activation, "output.dense"),
        "output.LayerNorm");
  }

  @Override
  Tensor pool(Weights weights, Tensor first) {
    return trunk(weights).linear("pooler.dense").apply(first).tanh();
  }
}
