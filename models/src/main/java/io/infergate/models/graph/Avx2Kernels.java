package io.infergate.models.graph;

import java.util.List;

/**
 * oneDNN on AVX2, where its convolutions run near the processor's peak but its matrix product and
 * its tanh do not.
 *
 * <p>So a linear layer becomes a 1 x 1 convolution. That needs weights packed for a known length;
 * sequences of varying length are better off with MKL.
 */
final class Avx2Kernels extends OneDnnKernels {
  private static final Kernels PLAIN = new PlainKernels();
  // With many more inputs than this, oneDNN falls back to a kernel a quarter as fast.
  private static final int WIDEST_HIDDEN_PART = 1536;
  // Lines of up to this many pixels all want one layout of the weights, and longer ones run faster.
  private static final int LONGEST_LINE = 256;

  Avx2Kernels() {
    super(NumberType.FP32);
  }

  @Override
  public Tensor linear(Linear layer, Tensor input, Activation activation) {
    if (activation == Activation.GELU_TANH) {
      return geluTanh(linear(layer, input, Activation.NONE));
    }
    if (input.length() == Tensor.VARYING) {
      return PLAIN.linear(layer, input, activation);
    }
    return asTokens(convolution(pointwise(layer), asLines(input), activation));
  }

  @Override
  public Tensor linearPlus(Linear layer, Tensor input, Tensor residual) {
    if (input.length() == Tensor.VARYING) {
      return PLAIN.linearPlus(layer, input, residual);
    }
    return asTokens(convolutionPlus(pointwise(layer), asLines(input), asLines(residual)));
  }

  @Override
  public Tensor multiply(Tensor left, Tensor right) {
    return PLAIN.multiply(left, right);
  }

  @Override
  public Tensor attention(Tensor queries, Tensor keys, Tensor values) {
    return PLAIN.attention(queries, keys, values);
  }

  @Override
  public int hiddenParts(int width) {
    int parts = 1;
    while (width > parts * WIDEST_HIDDEN_PART || width % parts != 0) {
      parts++;
    }
    return parts;
  }

  /** x (1 + tanh u) / 2 equals x sigmoid(2u), where u = sqrt(2 / pi) (x + 0.044715 x^3). */
  private static Tensor geluTanh(Tensor x) {
    double slope = 2 * Math.sqrt(2 / Math.PI);
    return x.apply(
        "torch.mul_(%1$s, torch.sigmoid_(torch.mul_(torch.addcmul(%2$s, %1$s, %1$s, value=%3$s), %1$s)))",
        x.constant(List.of(slope)), slope * 0.044715);
  }

  private static Convolution pointwise(Linear layer) {
    Tensor weight = layer.weight().reshape(layer.outputs(), layer.inputs(), 1, 1);
    return new Convolution(
        weight, layer.bias(), List.of(layer.outputs(), layer.inputs(), 1, 1), 1, 0);
  }

  /** A batch of sequences as one-line images, short ones joined end to end, without a copy. */
  private static Tensor asLines(Tensor tokens) {
    return tokens
        .apply(
            "torch.reshape(%1$s, [-1, 1, %2$s * torch.gcd(torch.size(%1$s, 0), %3$s), torch.size(%1$s, 2)])",
            tokens.length(), Math.max(1, LONGEST_LINE / tokens.length()))
        .apply("torch.permute(%s, [0, 3, 1, 2])");
  }

  private static Tensor asTokens(Tensor lines) {
    return lines
        .toSequence()
        .apply("torch.reshape(%1$s, [-1, %2$s, torch.size(%1$s, 2)])", lines.length());
  }
}
