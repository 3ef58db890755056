package io.infergate.models.graph;

import java.util.List;

/**
 * oneDNN's operators: weights are packed once, and activations and residuals cost no extra pass.
 */
class OneDnnKernels implements Kernels {
  private static final String NO_SCALARS = "annotate(List[Optional[number]], [])";

  private static final int TYPICAL_TOKENS = 1024;

  @Override
  public Tensor linear(Linear layer, Tensor input, Activation activation) {
    return input.apply(
        "ops.mkldnn._linear_pointwise(%s, %s, %s, %s)",
        pack(layer), layer.bias(), fused(activation));
  }

  @Override
  public Tensor linearPlus(Linear layer, Tensor input, Tensor residual) {
    return input.apply(
        "ops.mkldnn._linear_pointwise(%s, %s, %s, %s, 'add')", residual, pack(layer), layer.bias());
  }

  @Override
  public Tensor convolution(Convolution layer, Tensor image, Activation activation) {
    return image.apply(
        "ops.mkldnn._convolution_pointwise(%s, %s, %s, %s, %s)",
        pack(layer, image), layer.bias(), geometry(layer), fused(activation));
  }

  @Override
  public Tensor convolutionOnto(Convolution layer, Tensor image, Tensor residual) {
    return residual.apply(
        "ops.mkldnn._convolution_pointwise_(%s, %s, %s, %s, %s, 'add', 1.0, %s)",
        image, pack(layer, image), layer.bias(), geometry(layer), fused(Activation.RELU));
  }

  /** The convolution plus a residual that stays as it is. */
  Tensor convolutionPlus(Convolution layer, Tensor image, Tensor residual) {
    return image.apply(
        "ops.mkldnn._convolution_pointwise(%s, %s, %s, %s, %s, 'add', 1.0, None, %s, None)",
        residual, pack(layer, image), layer.bias(), geometry(layer), NO_SCALARS);
  }

  private static Tensor pack(Linear layer) {
    return layer.weight().apply("ops.mkldnn._reorder_linear_weight(%s, %s)", TYPICAL_TOKENS);
  }

  /**
   * The layout that oneDNN wants changes with the image's size, and going from one packed layout to
   * another can take fifty times as long as packing afresh. So only lines of a known length are
   * packed for ahead of time.
   */
  private static Tensor pack(Convolution layer, Tensor image) {
    if (image.length() == Tensor.VARYING) {
      return layer.channelsLastWeight();
    }
    List<Integer> line = List.of(1, layer.inputs(), 1, image.length());
    return layer
        .weight()
        .apply("ops.mkldnn._reorder_convolution_weight(%s, %s, %s)", geometry(layer), line);
  }

  /** Padding, stride, dilation and groups. */
  private static String geometry(Convolution layer) {
    return layer.paddings() + ", " + layer.strides() + ", [1, 1], 1";
  }

  private static String fused(Activation activation) {
    return switch (activation) {
      case NONE -> "'none', " + NO_SCALARS + ", ''";
      case RELU -> "'relu', " + NO_SCALARS + ", ''";
      case GELU -> "'gelu', " + NO_SCALARS + ", 'none'";
      case GELU_TANH -> "'gelu', " + NO_SCALARS + ", 'tanh'";
    };
  }
}
