package io.infergate.models.architecture;

import io.infergate.api.Embedding;
import io.infergate.api.Image;
import io.infergate.models.checkpoint.Checkpoint;
import io.infergate.models.checkpoint.Config;
import io.infergate.models.checkpoint.Safetensors;
import io.infergate.models.engine.Tokenizer;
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
    return List.of(ImageProcessor.FILE, Tokenizer.FILE, Tokenizer.CONFIG);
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
    ImageProcessor processor = ImageProcessor.of(checkpoint, ProcessorKind.SIGLIP, scale);
    return new Network<>(
        image -> processor.prepare(image, (output, size) -> Embedding.of(output)),
        (weights, pixels) -> embedImage(weights.at("vision_model"), processor.normalize(pixels)),
        Tower.batchRows(patches));
  }

  @Override
  public Network<String, Embedding> texts() {
    SiglipTokenizer tokenizer = new SiglipTokenizer(checkpoint, textLength);
    return new Network<>(
        words -> new Prepared<>(tokenizer.encode(words), Embedding::of),
        (weights, ids) -> embedText(weights.at("text_model"), ids),
        Tower.batchRows(textLength));
  }

  @Override
  public DoubleUnaryOperator scoring() {
    Safetensors weights = checkpoint.weights();
    double scale = Math.exp(weights.scalar("logit_scale"));
    double bias = weights.scalar("logit_bias");
    return cosine -> 1 / (1 + Math.exp(-(cosine * scale + bias)));
  }

  private Tensor embedImage(Weights model, Tensor image) {
    Tower tower = tower(vision);
    Tensor embedded =
        model
            .convolution("embeddings.patch_embedding", patchSize)
            .apply(image, Activation.NONE)
            .toSequence()
            .ofLength(patches)
            .plus(model.tensor("embeddings.position_embedding.weight"));
    Tensor tokens = tower.norm(model, "post_layernorm", tower.encode(model, embedded));
    Weights head = model.at("head");
    Linear packed = head.linear("attention.in_proj_weight", "attention.in_proj_bias");
    Attention attention =
        Attention.ofPacked(packed, head.linear("attention.out_proj"), tower.heads());
    return tower
        .feedForward(head, "layernorm", attention.pool(head.tensor("probe"), tokens))
        .unit();
  }

  private Tensor embedText(Weights model, Tensor ids) {
    Tower tower = tower(text);
    Tensor words =
        model
            .tensor("embeddings.token_embedding.weight")
            .lookUp(ids.ofLength(textLength))
            .plus(model.tensor("embeddings.position_embedding.weight"));
    Tensor last = tower.encodeOne(model, words, Tensor::lastToken);
    return model.linear("head").apply(tower.norm(model, "final_layer_norm", last)).unit();
  }

  private static Tower tower(Config config) {
    return Tower.of(Tower.Naming.CLIP, config, 12, 1e-6, "gelu_pytorch_tanh");
  }
}
