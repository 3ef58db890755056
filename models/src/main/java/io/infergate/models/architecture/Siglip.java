package io.infergate.models.architecture;

import io.infergate.api.Embedding;
import io.infergate.api.Image;
import io.infergate.models.checkpoint.Checkpoint;
import io.infergate.models.checkpoint.Config;
import io.infergate.models.checkpoint.Safetensors;
import io.infergate.models.engine.Resampler;
import io.infergate.models.graph.Activation;
import io.infergate.models.graph.Attention;
import io.infergate.models.graph.Linear;
import io.infergate.models.graph.Tensor;
import io.infergate.models.graph.Weights;
import io.infergate.models.image.Scale;
import io.infergate.models.schedule.Prepared;
import java.util.List;
import java.util.function.DoubleUnaryOperator;

/**
 * SigLIP (Zhai et al., 2023): two transformers, trained so that each pair has its own probability.
 */
final class Siglip implements Architecture.Matching {
  private static final ImageProcessor.Defaults PROCESSING =
      new ImageProcessor.Defaults(
          Resampler.BICUBIC, List.of(0.5, 0.5, 0.5), List.of(0.5, 0.5, 0.5));
  // Enough rows to keep the products busy, and few enough for a layer's output to stay in cache.
  private static final int BATCH_TOKENS = 800;

  private final Checkpoint checkpoint;
  private final Config vision;
  private final Config text;
  private final int patchSize;
  private final int patches;
  private final int textLength;

  Siglip(Checkpoint checkpoint, Config config) {
    config.require("architectures", List.of("SiglipModel"));
    this.checkpoint = checkpoint;
    this.vision = config.section("vision_config");
    this.text = config.section("text_config");
    this.patchSize = vision.integer("patch_size", 16);
    int side = vision.integer("image_size", 224) / patchSize;
    this.patches = side * side;
    this.textLength = text.integer("max_position_embeddings", 64);
    vision.require("vision_use_head", true);
    vision.require("num_channels", 3);
  }

  @Override
  public List<String> files() {
    return List.of(ImageProcessor.FILE, SiglipTokenizer.FILE, SiglipTokenizer.CONFIG);
  }

  @Override
  public int dimensions() {
    return vision.integer("hidden_size", 768);
  }

  /** Its probabilities run low for short texts: "a cat" gives a photo of cats about 0.001. */
  @Override
  public double threshold() {
    return 0.0005;
  }

  @Override
  public Network<Image, Embedding> images(Scale scale) {
    ImageProcessor processor =
        new ImageProcessor(checkpoint.config(ImageProcessor.FILE), PROCESSING, scale);
    return new Network<>(
        image -> processor.prepare(image, (output, size) -> Embedding.of(output)),
        (weights, pixels) -> embedImage(weights.at("vision_model"), processor.normalize(pixels)),
        Math.max(1, BATCH_TOKENS / patches));
  }

  @Override
  public Network<String, Embedding> texts() {
    SiglipTokenizer tokenizer = new SiglipTokenizer(checkpoint, textLength);
    return new Network<>(
        words -> new Prepared<>(tokenizer.encode(words), Embedding::of),
        (weights, ids) -> embedText(weights.at("text_model"), ids),
        Math.max(1, BATCH_TOKENS / textLength));
  }

  @Override
  public DoubleUnaryOperator scoring() {
    Safetensors weights = checkpoint.weights();
    double scale = Math.exp(weights.scalar("logit_scale"));
    double bias = weights.scalar("logit_bias");
    return cosine -> 1 / (1 + Math.exp(-(cosine * scale + bias)));
  }

  private Tensor embedImage(Weights model, Tensor image) {
    Tower tower = new Tower(vision);
    Tensor embedded =
        model
            .convolution("embeddings.patch_embedding", patchSize)
            .apply(image, Activation.NONE)
            .toSequence()
            .ofLength(patches)
            .plus(model.tensor("embeddings.position_embedding.weight"));
    Tensor tokens =
        tower.norm(model, "post_layernorm", tower.encode(model, embedded, tower.layers()));
    Weights head = model.at("head");
    Linear packed = head.linear("attention.in_proj_weight", "attention.in_proj_bias");
    Attention attention =
        Attention.ofPacked(packed, head.linear("attention.out_proj"), tower.heads());
    return tower
        .feedForward(head, "layernorm", attention.pool(head.tensor("probe"), tokens))
        .unit();
  }

  private Tensor embedText(Weights model, Tensor ids) {
    Tower tower = new Tower(text);
    Tensor words =
        model
            .tensor("embeddings.token_embedding.weight")
            .lookUp(ids.ofLength(textLength))
            .plus(model.tensor("embeddings.position_embedding.weight"));
    Tensor tokens = tower.encode(model, words, tower.layers() - 1);
    // Only the last token is read, so the last layer computes no other.
    Weights layer = model.at("encoder.layers." + (tower.layers() - 1));
    Tensor normed = tower.norm(layer, "layer_norm1", tokens);
    Tensor attended = layer.attention("self_attn", tower.heads()).pool(normed.lastToken(), normed);
    Tensor last = tower.feedForward(layer, "layer_norm2", tokens.lastToken().plus(attended));
    return model.linear("head").apply(tower.norm(model, "final_layer_norm", last)).unit();
  }

  /** The pre-norm encoder that both sides use. */
  private record Tower(int layers, int heads, double epsilon, Activation activation) {
    Tower(Config config) {
      this(
          config.integer("num_hidden_layers", 12),
          config.integer("num_attention_heads", 12),
          config.number("layer_norm_eps", 1e-6),
          Activation.of(config, "hidden_act", "gelu_pytorch_tanh"));
    }

    Tensor encode(Weights model, Tensor input, int depth) {
      Tensor tokens = input;
      for (int index = 0; index < depth; index++) {
        Weights layer = model.at("encoder.layers." + index);
        tokens =
            layer.attention("self_attn", heads).addTo(tokens, norm(layer, "layer_norm1", tokens));
        tokens = feedForward(layer, "layer_norm2", tokens);
      }
      return tokens;
    }

    Tensor feedForward(Weights layer, String norm, Tensor tokens) {
      return layer.at("mlp").feedForward(activation).addTo(tokens, norm(layer, norm, tokens));
    }

    Tensor norm(Weights layer, String name, Tensor tokens) {
      return layer.layerNorm(name, tokens, epsilon);
    }
  }
}
