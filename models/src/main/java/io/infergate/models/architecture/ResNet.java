package io.infergate.models.architecture;

import static io.infergate.models.graph.Activation.NONE;
import static io.infergate.models.graph.Activation.RELU;

import io.infergate.api.Image;
import io.infergate.models.checkpoint.Checkpoint;
import io.infergate.models.checkpoint.Config;
import io.infergate.models.graph.Convolution;
import io.infergate.models.graph.Tensor;
import io.infergate.models.graph.Weights;
import io.infergate.models.image.Scale;
import java.util.List;

/** ResNet (He et al., 2015): a classifier under transformers' names, and a trunk under timm's. */
final class ResNet implements Architecture.ClassifyingImages {
  private static final String CLASSIFIER = "classifier.1";
  // Enough to repay reading the last stage's weights, and few enough for the first to stay in
  // cache.
  private static final int BATCH_IMAGES = 4;

  /** The names of a convolution and of its batch norm. */
  private record Unit(String convolution, String norm) {
    static Unit under(String name) {
      return new Unit(name + ".convolution", name + ".normalization");
    }

    boolean isIn(Weights block) {
      return block.has(convolution + ".weight");
    }

    Convolution in(Weights block, int stride, int outputSide) {
      return block.convolution(convolution, norm, stride).giving(outputSide);
    }
  }

  /** {@code block} takes a stage's number, from {@code firstStage}, and a block's, from 0. */
  private record Naming(Unit stem, String block, int firstStage, List<Unit> path, Unit shortcut) {
    Weights block(Weights trunk, int stage, int index) {
      return trunk.at(block.formatted(firstStage + stage, index));
    }

    boolean has(Weights trunk, int stage, int index) {
      return path.get(0).isIn(block(trunk, stage, index));
    }
  }

  private static final Naming TIMM =
      new Naming(
          new Unit("conv1", "bn1"),
          "layer%s.%s",
          1,
          List.of(new Unit("conv1", "bn1"), new Unit("conv2", "bn2"), new Unit("conv3", "bn3")),
          new Unit("downsample.0", "downsample.1"));
  private static final Naming TRANSFORMERS =
      new Naming(
          Unit.under("embedder.embedder"),
          "encoder.stages.%s.layers.%s",
          0,
          List.of(Unit.under("layer.0"), Unit.under("layer.1"), Unit.under("layer.2")),
          Unit.under("shortcut"));

  private final Checkpoint checkpoint;
  private final Config config;

  ResNet(Checkpoint checkpoint, Config config) {
    config.require("architectures", List.of("ResNetForImageClassification"));
    config.require("num_channels", 3);
    config.require("hidden_act", "relu");
    config.require("layer_type", "bottleneck", "basic");
    config.require("downsample_in_first_stage", false);
    config.require("downsample_in_bottleneck", false);
    this.checkpoint = checkpoint;
    this.config = config;
  }

  static Tensor features(Weights trunk, Tensor image) {
    return features(TIMM, trunk, image, 0);
  }

  @Override
  public List<String> files() {
    return List.of(ImageProcessor.FILE);
  }

  @Override
  public List<String> labels() {
    return Labels.of(checkpoint, config, CLASSIFIER);
  }

  @Override
  public Network<Image, float[]> probabilities(Scale scale) {
    ImageProcessor processor = ImageProcessor.of(checkpoint, ProcessorKind.CONVNEXT, scale);
    return new Network<>(
        image -> processor.prepare(image, (output, size) -> output),
        (weights, pixels) -> {
          Tensor features =
              features(
                  TRANSFORMERS,
                  weights.at("resnet"),
                  processor.normalize(pixels),
                  processor.side());
          Tensor logits = weights.linear(CLASSIFIER).apply(features.toSequence().meanToken());
          return Labels.probabilities(config, labels(), logits);
        },
        BATCH_IMAGES);
  }

  /** A side, here and below, is 0 unless all images are squares of one size. */
  private static Tensor features(Naming naming, Weights trunk, Tensor image, int imageSide) {
    Tensor features =
        naming.stem().in(trunk, 2, after(2, imageSide)).apply(image, RELU).maxPool(3, 2);
    int side = after(4, imageSide);
    for (int stage = 0; naming.has(trunk, stage, 0); stage++) {
      for (int index = 0; naming.has(trunk, stage, index); index++) {
        int stride = stage > 0 && index == 0 ? 2 : 1;
        features = residual(naming, naming.block(trunk, stage, index), features, stride, side);
        side = after(stride, side);
      }
    }
    return features;
  }

  /** A bottleneck has three convolutions and a basic block two. The last but one has the stride. */
  private static Tensor residual(Naming naming, Weights block, Tensor input, int stride, int side) {
    int outputSide = after(stride, side);
    List<Unit> path = naming.path();
    int last = path.get(2).isIn(block) ? 2 : 1;
    Tensor features = input;
    for (int index = 0; index < last; index++) {
      int step = index == last - 1 ? stride : 1;
      features = path.get(index).in(block, step, after(step, side)).apply(features, RELU);
    }
    Tensor shortcut =
        naming.shortcut().isIn(block)
            ? naming.shortcut().in(block, stride, outputSide).apply(input, NONE)
            : input;
    return path.get(last).in(block, 1, outputSide).rectifyOnto(shortcut, features);
  }

  private static int after(int stride, int side) {
    return (side + stride - 1) / stride;
  }
}
