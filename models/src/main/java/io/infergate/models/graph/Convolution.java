package io.infergate.models.graph;

import java.util.List;

/**
 * A square convolution, whose weight has the shape [outputs, inputs, size, size].
 *
 * @param outputSide the height and width of every output, or 0 if they may vary
 */
public record Convolution(
    Tensor weight, Tensor bias, List<Integer> shape, int stride, int padding, int outputSide) {
  Convolution(Tensor weight, Tensor bias, List<Integer> shape, int stride, int padding) {
    this(weight, bias, shape, stride, padding, 0);
  }

  /** This same layer, with a promise of its {@link #outputSide}. */
  public Convolution giving(int side) {
    return new Convolution(weight, bias, shape, stride, padding, side);
  }

  public Tensor apply(Tensor image, Activation activation) {
    Patches patches = new Patches(this);
    return patches.suit()
        ? patches.apply(image, activation)
        : image.kernels().convolution(this, image, activation);
  }

  /**
   * The ReLU of the output plus a residual, which may be overwritten and must not be used again.
   */
  public Tensor rectifyOnto(Tensor residual, Tensor image) {
    Patches patches = new Patches(this);
    return patches.suit()
        ? patches.rectifyOnto(residual, image)
        : image.kernels().convolutionOnto(this, image, residual);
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
