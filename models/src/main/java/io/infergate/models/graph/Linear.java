package io.infergate.models.graph;

import java.util.Arrays;

/** A fully connected layer, whose weight is [outputs, inputs]. */
public record Linear(Tensor weight, Tensor bias, int inputs, int outputs) {
  /** One layer that gives the outputs of all these side by side. */
  static Linear fuse(Linear... layers) {
    return new Linear(
        Tensor.concat(0, Arrays.stream(layers).map(Linear::weight).toArray(Tensor[]::new)),
        Tensor.concat(0, Arrays.stream(layers).map(Linear::bias).toArray(Tensor[]::new)),
        layers[0].inputs,
        Arrays.stream(layers).mapToInt(Linear::outputs).sum());
  }

  public Tensor apply(Tensor input) {
    return apply(input, Activation.NONE);
  }

  public Tensor apply(Tensor input, Activation activation) {
    return activation == Activation.QUICK_GELU
        ? PlainKernels.activate(apply(input), activation)
        : input.kernels().linear(this, input, activation);
  }

  /** The output plus a residual of the same shape. */
  public Tensor addTo(Tensor residual, Tensor input) {
    return input.kernels().linearPlus(this, input, residual);
  }

  /** The layer that gives only one of {@code parts} equal shares of the outputs. */
  public Linear outputPart(int index, int parts) {
    int size = outputs / parts;
    return new Linear(
        weight.slice(0, index * size, size), bias.slice(0, index * size, size), inputs, size);
  }

  /** The layer that reads only one share of the inputs. The outputs of all shares add up. */
  Linear inputPart(int index, int parts) {
    int size = inputs / parts;
    return new Linear(
        weight.slice(1, index * size, size), index == 0 ? bias : bias.zerosLike(), size, outputs);
  }
}
