package io.infergate.models.graph;

/** Operators that every build of PyTorch has, on every device. */
final class PlainKernels implements Kernels {
  // A layer this narrow costs little, and gives final results such as boxes, which need fp32.
  static final int FEW_OUTPUTS = 128;

  private final NumberType type;

  PlainKernels() {
    this(NumberType.FP32);
  }

  /** Only products are in this type. A transformer's residuals and norms stay in fp32. */
  PlainKernels(NumberType type) {
    this.type = type;
  }

  /** May overwrite its input. */
  static Tensor activate(Tensor input, Activation activation) {
    return switch (activation) {
      case NONE -> input;
      case RELU -> input.apply("torch.relu_(%s)");
      case QUICK_GELU ->
          input.apply("torch.div_(torch.silu_(torch.mul_(%1$s, %2$s)), %2$s)", 1.702);
      case GELU -> input.apply("torch.gelu(%s)");
      case GELU_TANH -> input.apply("torch.gelu(%s, approximate='tanh')");
    };
  }

  @Override
  public Tensor linear(Linear layer, Tensor input, Activation activation) {
    NumberType used = layer.outputs() < FEW_OUTPUTS ? NumberType.FP32 : type;
    return activate(
        input
            .to(used)
            .apply("torch.linear(%s, %s, %s)", layer.weight().to(used), layer.bias().to(used)),
        activation);
  }

  @Override
  public Tensor linearPlus(Linear layer, Tensor input, Tensor residual) {
    Tensor output = linear(layer, input, Activation.NONE);
    return type == NumberType.FP32
        ? output.apply("torch.add_(%s, %s)", residual)
        : residual.to(NumberType.FP32).plus(output);
  }

  @Override
  public Tensor convolution(Convolution layer, Tensor image, Activation activation) {
    Tensor output =
        image
            .to(type)
            .apply(
                "torch.conv2d(%s, %s, %s, %s, %s)",
                layer.channelsLastWeight().to(type),
                layer.bias().to(type),
                layer.strides(),
                layer.paddings());
    return activate(output, activation);
  }

  @Override
  public Tensor convolutionOnto(Convolution layer, Tensor image, Tensor residual) {
    return convolution(layer, image, Activation.NONE)
        .apply("torch.relu_(torch.add_(%s, %s))", residual);
  }

  /** In any type, PyTorch keeps the scores and their softmax in fp32. */
  @Override
  public Tensor attention(Tensor queries, Tensor keys, Tensor values) {
    return Kernels.super.attention(queries.to(type), keys.to(type), values.to(type));
  }
}
