package io.infergate.models.architecture;

import io.infergate.models.checkpoint.Config;
import io.infergate.models.graph.Activation;
import io.infergate.models.graph.Attention;
import io.infergate.models.graph.FeedForward;
import io.infergate.models.graph.Packing;
import io.infergate.models.graph.Tensor;
import io.infergate.models.graph.Weights;
import java.util.function.UnaryOperator;

/** The pre-norm encoder of SigLIP, CLIP and ViT. */
record Tower(Naming naming, int layers, int heads, double epsilon, Activation activation) {
  // Enough rows to keep the products busy, and few enough for a layer's output to stay in cache.
  private static final int BATCH_TOKENS = 800;

  /** Where a checkpoint keeps the layers, and the norms ahead of each one's two blocks. */
  enum Naming {
    CLIP("encoder.layers.", "layer_norm1", "layer_norm2"),
    VIT("encoder.layer.", "layernorm_before", "layernorm_after");

    private final String layers;
    private final String firstNorm;
    private final String secondNorm;

    Naming(String layers, String firstNorm, String secondNorm) {
      this.layers = layers;
      this.firstNorm = firstNorm;
      this.secondNorm = secondNorm;
    }
  }

  /** The last three apply where the configuration is silent. */
  static Tower of(Naming naming, Config config, int heads, double epsilon, String activation) {
    return new Tower(
        naming,
        config.integer("num_hidden_layers", 12),
        config.integer("num_attention_heads", heads),
        config.number("layer_norm_eps", epsilon),
        Activation.of(config, "hidden_act", activation));
  }

  static int batchRows(int tokensPerRow) {
    return Math.max(1, BATCH_TOKENS / tokensPerRow);
  }

  Tensor encode(Weights model, Tensor input) {
    return encode(model, input, layers, Attention::addTo);
  }

  /** The one token that {@code wanted} picks. The last layer computes no other. */
  Tensor encodeOne(Weights model, Tensor input, UnaryOperator<Tensor> wanted) {
    Tensor tokens = encode(model, input, layers - 1, Attention::addTo);
    Weights layer = model.at(naming.layers + (layers - 1));
    Tensor normed = norm(layer, naming.firstNorm, tokens);
    Tensor attended = attention(layer).pool(wanted.apply(normed), normed);
    return feedForward(layer, naming.secondNorm, wanted.apply(tokens).plus(attended));
  }

  /** Texts in which a token sees none that follow it. */
  Tensor encodeCausally(Weights model, Tensor input, Packing texts) {
    return encode(
        model,
        input,
        layers,
        (attention, residual, tokens) ->
            attention.output().addTo(residual, texts.attendBackwards(attention, tokens)));
  }

  Tensor feedForward(Weights layer, String norm, Tensor tokens) {
    FeedForward block =
        switch (naming) {
          case CLIP -> layer.at("mlp").feedForward(activation);
          case VIT -> layer.feedForward("intermediate.dense", activation, "output.dense");
        };
    return block.addTo(tokens, norm(layer, norm, tokens));
  }

  Tensor norm(Weights layer, String name, Tensor tokens) {
    return layer.layerNorm(name, tokens, epsilon);
  }

  private Tensor encode(Weights model, Tensor input, int depth, Attending attending) {
    Tensor tokens = input;
    for (int index = 0; index < depth; index++) {
      Weights layer = model.at(naming.layers + index);
      tokens = attending.addTo(attention(layer), tokens, norm(layer, naming.firstNorm, tokens));
      tokens = feedForward(layer, naming.secondNorm, tokens);
    }
    return tokens;
  }

  private Attention attention(Weights layer) {
    return switch (naming) {
      case CLIP -> layer.attention("self_attn", heads);
      case VIT ->
          layer
              .at("attention")
              .attention(
                  "attention.query", "attention.key", "attention.value", "output.dense", heads);
    };
  }

  private interface Attending {
    Tensor addTo(Attention attention, Tensor residual, Tensor tokens);
  }
}
