package io.infergate.models.architecture;

import io.infergate.api.Image;
import io.infergate.models.checkpoint.Checkpoint;
import io.infergate.models.checkpoint.Config;
import io.infergate.models.graph.Activation;
import io.infergate.models.graph.Tensor;
import io.infergate.models.graph.Weights;
import io.infergate.models.image.Scale;
import java.util.List;
import java.util.Map;

/** The Vision Transformer (Dosovitskiy et al., 2020), as a classifier. */
final class Vit implements Architecture.ClassifyingImages {
  private final Checkpoint checkpoint;
  private final Config config;
  private final Tower tower;
  private final int patchSize;
  private final int length;

  Vit(Checkpoint checkpoint, Config config) {
    config.require("architectures", List.of("ViTForImageClassification"));
    config.require("num_channels", 3);
    config.require("qkv_bias", true);
    config.require("pruned_heads", Map.of());
    this.checkpoint = checkpoint;
    this.config = config;
    this.tower = Tower.of(Tower.Naming.VIT, config, 12, 1e-12, "gelu");
    this.patchSize = config.integer("patch_size", 16);
    int side = config.integer("image_size", 224) / patchSize;
    this.length = 1 + side * side;
  }

  @Override
  public List<String> files() {
    return List.of(ImageProcessor.FILE);
  }

  @Override
  public List<String> labels() {
    return Labels.of(checkpoint, config, "classifier");
  }

  @Override
  public Network<Image, float[]> probabilities(Scale scale) {
    ImageProcessor processor = ImageProcessor.of(checkpoint, ProcessorKind.VIT, scale);
    return new Network<>(
        image -> processor.prepare(image, (output, size) -> output),
        (weights, pixels) ->
            Labels.probabilities(config, labels(), logits(weights, processor.normalize(pixels))),
        Tower.batchRows(length));
  }

  private Tensor logits(Weights weights, Tensor image) {
    Weights model = weights.at("vit");
    Weights embeddings = model.at("embeddings");
    Tensor patches =
        embeddings
            .convolution("patch_embeddings.projection", patchSize)
            .apply(image, Activation.NONE)
            .toSequence();
    Tensor tokens =
        Tensor.concat(1, embeddings.tensor("cls_token").repeatedFor(patches), patches)
            .ofLength(length)
            .plus(embeddings.tensor("position_embeddings"));
    Tensor first = tower.encodeOne(model, tokens, Tensor::firstToken);
    return weights.linear("classifier").apply(tower.norm(model, "layernorm", first));
  }
}
