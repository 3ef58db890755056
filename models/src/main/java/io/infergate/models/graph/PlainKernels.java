package io.infergate.models.graph;

/** Operators that every build of PyTorch has, on every device. */
final class PlainKernels implements Kernels {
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
    return activate(
        input.to(NumberType.FP32).apply("torch.linear(%s, %s, %s)", layer.weight(), layer.bias()),
        activation);
  }

  @Override
  public Tensor linearPlus(Linear layer, Tensor input, Tensor residual) {
    return linear(layer, input, Activation.NONE).apply("torch.add_(%s, %s)", residual);
  }

  @Override
  public Tensor convolution(Convolution layer, Tensor image, Activation activation) {

    Tensor output =
        image.apply(
            "torch.conv2d(%s, %s, %s, %s, %s)",
            layer.channelsLastWeight(), layer.bias(), layer.strides(), layer.paddings());
    return activate(output, activation);
  }

  @Override
  public Tensor convolutionOnto(Convolution layer, Tensor image, Tensor residual) {
    return convolution(layer, image, Activation.NONE)
        .apply("torch.relu_(torch.add_(%s, %s))", residual);
  }
}
