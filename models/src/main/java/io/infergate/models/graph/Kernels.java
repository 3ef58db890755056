package io.infergate.models.graph;

/** The operations that a {@link Target} spells in its own way. The blocks hold their contracts. */
interface Kernels {
  Tensor linear(Linear layer, Tensor input, Activation activation);

  Tensor linearPlus(Linear layer, Tensor input, Tensor residual);

  Tensor convolution(Convolution layer, Tensor image, Activation activation);

  Tensor convolutionOnto(Convolution layer, Tensor image, Tensor residual);

  /** Into how many equal parts a perceptron's hidden layer of this width is best cut. */
  default int hiddenParts(int width) {
    return 1;
  }
}
