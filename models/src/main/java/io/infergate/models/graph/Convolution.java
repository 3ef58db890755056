package io.infergate.models.graph;

import java.util.List;

/** A square convolution, whose weight has the shape [outputs, inputs, size, size]. */
public record Convolution(
    Tensor weight, Tensor bias, List<Integer> shape, int stride, int padding) {
  public Tensor apply(Tensor image, Activation activation) {
    return image.kernels().convolution(this, image, activation);
  }

  /**
   * The ReLU of the output plus a residual, which may be overwritten and must not be used again.
   */
  public Tensor rectifyOnto(Tensor residual, Tensor image) {
    return image.kernels().convolutionOnto(this, image, residual);
  }

  Tensor channelsLastWeight() {
    return weight.apply("torch.contiguous(%s, memory_format=2)");
  }

  int outputs() {
    return shape.get(0);
  }

  int inputs() {
    return shape.get(1);
  }

  int size() {
    return shape.get(2);
  }

  List<Integer> strides() {
    return List.of(stride, stride);
  }

  List<Integer> paddings() {
    return List.of(padding, padding);
  }
}
