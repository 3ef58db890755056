package io.infergate.models.graph;

import java.util.List;

/**
 * oneDNN's operators: weights are packed once, and activations and residuals cost no extra pass.
 */
class OneDnnKernels implements Kernels {
  private static final Kernels PLAIN = new PlainKernels();
  private static final String NO_SCALARS = "annotate(List[Optional[number]], [])";
  private static final int TYPICAL_TOKENS = 1024;
  // With fewer channels, Winograd's transforms cost more than the products they save.
  private static final int WINOGRAD_CHANNELS = 128;
  // The first matrix times the transpose of the second.
  private static final String PRODUCT =
      "ops.mkldnn._linear_pointwise(%s, %s, None, " + fused(Activation.NONE) + ")";

  private final NumberType type;

  OneDnnKernels(NumberType type) {
    this.type = type;
  }

  @Override
  public Tensor linear(Linear layer, Tensor input, Activation activation) {
    if (type != NumberType.FP32 && layer.outputs() < PlainKernels.FEW_OUTPUTS) {
      return PLAIN.linear(layer, input, activation);
    }
    return input
        .to(type)
        .apply(
            "ops.mkldnn._linear_pointwise(%s, %s, %s, %s)",
            packLinear(layer.weight().to(type)), layer.bias().to(type), fused(activation));
  }

  @Override
  public Tensor linearPlus(Linear layer, Tensor input, Tensor residual) {
    if (type != NumberType.FP32) { // Rounding the residual at each layer would add up.
      return linear(layer, input, Activation.NONE)
          .to(NumberType.FP32)
          .apply("torch.add_(%s, %s)", residual);
    }
    return input.apply(
        "ops.mkldnn._linear_pointwise(%s, %s, %s, %s, 'add')",
        residual, packLinear(layer.weight()), layer.bias());
  }

  @Override
  public Tensor convolution(Convolution layer, Tensor image, Activation activation) {
    // Winograd's method magnifies rounding, which only fp32 can afford.
    if (type == NumberType.FP32 && Winograd.fits(layer) && layer.inputs() >= WINOGRAD_CHANNELS) {
      return PlainKernels.activate(Winograd.convolve(layer, image), activation);
    }
    return image
        .to(type)
        .apply(
            "ops.mkldnn._convolution_pointwise(%s, %s, %s, %s, %s)",
            pack(layer, image), layer.bias().to(type), geometry(layer), fused(activation));
  }

  @Override
  public Tensor convolutionOnto(Convolution layer, Tensor image, Tensor residual) {
    return residual
        .to(type)
        .apply(
            "ops.mkldnn._convolution_pointwise_(%s, %s, %s, %s, %s, 'add', 1.0, %s)",
            image.to(type),
            pack(layer, image),
            layer.bias().to(type),
            geometry(layer),
            fused(Activation.RELU));
  }

  /** PyTorch's fused attention runs on MKL, and gains nothing from bf16 without AMX. */
  @Override
  public Tensor attention(Tensor queries, Tensor keys, Tensor values) {
    int mostForFused = type == NumberType.FP32 ? Tensor.VARYING - 1 : Packing.SHORT_TOKENS;
    if (keys.length() <= mostForFused) {
      return PLAIN.attention(queries, keys, values);
    }
    Tensor scaled = queries.apply("torch.mul(%1$s, torch.size(%1$s, 3) ** -0.5)");
    if (type == NumberType.FP32) {
      return attentionByHead(scaled, keys, values);
    }
    return scaled
        .to(type)
        .apply("torch.matmul(%s, torch.transpose(%s, 2, 3))", keys.to(type))
        .softmax()
        .apply("torch.matmul(%s, %s)", values.to(type));
  }

  /** MKL, behind PyTorch's own products, runs at a third of this speed on AMD's processors. */
  @Override
  public Tensor multiply(Tensor left, Tensor right) {
    return left.apply(PRODUCT.formatted("%s", "torch.t(%s)"), right);
  }

  /** One head at a time, so that oneDNN does the products. Only long sequences repay the calls. */
  private static Tensor attentionByHead(Tensor queries, Tensor keys, Tensor values) {
    String weights = "torch.softmax(" + PRODUCT.formatted("%1$s[i]", "%2$s[i]") + ", -1)";
    String head = PRODUCT.formatted(weights, "torch.t(%3$s[i])");
    String heads = "torch.contiguous(torch.flatten(%s, 0, 1))";
    return queries
        .apply(heads)
        .apply(
            "torch.stack([" + head + " for i in range(torch.size(%1$s, 0))])",
            keys.apply(heads),
            values.apply(heads))
        .apply("torch.view_as(%s, %s)", queries);
  }

  /** The convolution plus a residual that stays as it is. */
  Tensor convolutionPlus(Convolution layer, Tensor image, Tensor residual) {
    return image.apply(
        "ops.mkldnn._convolution_pointwise(%s, %s, %s, %s, %s, 'add', 1.0, None, %s, None)",
        residual, pack(layer, image), layer.bias(), geometry(layer), NO_SCALARS);
  }

  static Tensor packLinear(Tensor weight) {
    return weight.apply("ops.mkldnn._reorder_linear_weight(%s, %s)", TYPICAL_TOKENS);
  }

  /** The arguments that name an activation. */
  static String fused(Activation activation) {
    return switch (activation) {
      case NONE -> "'none', " + NO_SCALARS + ", ''";
      case RELU -> "'relu', " + NO_SCALARS + ", ''";
      case QUICK_GELU -> throw new IllegalArgumentException("oneDNN cannot fuse " + activation);
      case GELU -> "'gelu', " + NO_SCALARS + ", 'none'";
      case GELU_TANH -> "'gelu', " + NO_SCALARS + ", 'tanh'";
    };
  }

  /**
   * The layout that oneDNN wants changes with the image's size, and going from one packed layout to
   * another can take fifty times as long as packing afresh. So only lines of a known length are
   * packed for ahead of time.
   */
  private Tensor pack(Convolution layer, Tensor image) {
    if (image.length() == Tensor.VARYING) {
      return layer.channelsLastWeight().to(type);
    }
    List<Integer> line = List.of(1, layer.inputs(), 1, image.length());
    return layer
        .weight()
        .to(type)
        .apply("ops.mkldnn._reorder_convolution_weight(%s, %s, %s)", geometry(layer), line);
  }

  /** Padding, stride, dilation and groups. */
  private static String geometry(Convolution layer) {
    return layer.paddings() + ", " + layer.strides() + ", [1, 1], 1";
  }
}
