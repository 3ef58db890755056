package io.infergate.models.architecture;

import static io.infergate.models.graph.Activation.NONE;
import static io.infergate.models.graph.Activation.RELU;

import io.infergate.models.graph.Tensor;
import io.infergate.models.graph.Weights;

/** The trunk of a bottleneck ResNet (He et al., 2015), under timm's names. */
final class ResNet {
  private static final int STAGES = 4;

  private ResNet() {}

  static Tensor features(Weights weights, Tensor image) {
    Tensor features = weights.convolution("conv1", "bn1", 2).apply(image, RELU).maxPool(3, 2);
    for (int stage = 1; stage <= STAGES; stage++) {
      Weights blocks = weights.at("layer" + stage);
      features = bottleneck(blocks.at("0"), features, stage == 1 ? 1 : 2);
      for (int block = 1; blocks.has(block + ".conv1.weight"); block++) {
        features = bottleneck(blocks.at(String.valueOf(block)), features, 1);
      }
    }
    return features;
  }

  private static Tensor bottleneck(Weights block, Tensor input, int stride) {
    Tensor narrowed = block.convolution("conv1", "bn1", 1).apply(input, RELU);
    Tensor filtered = block.convolution("conv2", "bn2", stride).apply(narrowed, RELU);
    Tensor shortcut =
        block.has("downsample.0.weight")
            ? block.convolution("downsample.0", "downsample.1", stride).apply(input, NONE)
            : input;
    return block.convolution("conv3", "bn3", 1).rectifyOnto(shortcut, filtered);
  }
}
