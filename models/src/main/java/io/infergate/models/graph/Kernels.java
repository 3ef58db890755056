package io.infergate.models.graph;

/**
 * The operations that a {@link Target} spells in its own way. The blocks hold their contracts. Each
 * takes tensors of any floating type, and may give its result in the type that it computes in.
 */
interface Kernels {
  Tensor linear(Linear layer, Tensor input, Activation activation);

  Tensor linearPlus(Linear layer, Tensor input, Tensor residual);

  Tensor convolution(Convolution layer, Tensor image, Activation activation);

  Tensor convolutionOnto(Convolution layer, Tensor image, Tensor residual);

  /** The product of two matrices, of which the second is no weight and so is not packed. */
  default Tensor multiply(Tensor left, Tensor right) {
    return left.apply("torch.mm(%s, %s)", right);
  }

  /** On tensors of the shape [batch, heads, tokens, features]. */
  default Tensor attention(Tensor queries, Tensor keys, Tensor values) {
    return queries.apply("torch.scaled_dot_product_attention(%s, %s, %s)", keys, values);
  }

  /** Into how many equal parts a perceptron's hidden layer of this width is best cut. */
  default int hiddenParts(int width) {
    return 1;
  }
}
