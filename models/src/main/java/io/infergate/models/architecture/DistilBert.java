package io.infergate.models.architecture;

import io.infergate.models.checkpoint.Config;
import io.infergate.models.graph.Activation;
import io.infergate.models.graph.Packing;
import io.infergate.models.graph.Tensor;
import io.infergate.models.graph.Weights;
import java.util.Map;

/** DistilBERT (Sanh et al., 2019): BERT without segments, and with another way to pool. */
final class DistilBert extends TextEncoder {
  private final int heads;
  private final Activation activation;

  DistilBert(Config config) {
    super("distilbert", config.integer("n_layers", 6), config.integer("dim", 768), 1e-12);
    config.require("pruned_heads", Map.of());
    this.heads = config.integer("n_heads", 12);
    this.activation = Activation.of(config, "activation", "gelu");
  }

  @Override
  Tensor embed(Weights embeddings, Packing texts) {
    return embeddings
        .tensor("word_embeddings.weight")
        .lookUp(texts.ids())
        .plus(embeddings.tensor("position_embeddings.weight").lookUp(texts.positions()));
  }

  @Override
  Layer layer(Weights model, int index) {
    Weights layer = model.at("transformer.layer." + index);
    return new Layer(
        layer,
        layer.at("attention").attention("q_lin", "k_lin", "v_lin", "out_lin", heads),
        "sa_layer_norm",
        layer.feedForward("ffn.lin1", activation, "ffn.lin2"),
        "output_layer_norm");
  }

  @Override
  Tensor pool(Weights weights, Tensor first) {
    return weights.linear("pre_classifier").apply(first, Activation.RELU);
  }
}
