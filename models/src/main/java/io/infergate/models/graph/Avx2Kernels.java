package io.infergate.models.graph;

import java.util.List;

/**
 * oneDNN on AVX2, where its convolutions run near the processor's peak but its matrix product and
 * its tanh do not, and where arithmetic is scarce enough for Winograd's method to pay.
 */
final class Avx2Kernels extends OneDnnKernels {
  private static final Kernels PLAIN = new PlainKernels();
  // With many more inputs than this, oneDNN falls back to a kernel a quarter as fast.
  private static final int WIDEST_HIDDEN_PART = 1536;
  // With fewer channels, Winograd's transforms cost more than the products they save.
  private static final int WINOGRAD_CHANNELS = 128;

  @Override
  public Tensor linear(Linear layer, Tensor input, Activation activation) {
    if (activation == Activation.GELU_TANH) {
      return geluTanh(linear(layer, input, Activation.NONE));
    }
    if (input.length() == Tensor.VARYING) {
      return PLAIN.linear(layer, input, activation);
    }
    return convolution(pointwise(layer), asImage(input), activation).toSequence();
  }

  @Override
  public Tensor linearPlus(Linear layer, Tensor input, Tensor residual) {
    if (input.length() == Tensor.VARYING) {
      return PLAIN.linearPlus(layer, input, residual);
    }
    return convolutionPlus(pointwise(layer), asImage(input), asImage(residual)).toSequence();
  }

  @Override
  public Tensor convolution(Convolution layer, Tensor image, Activation activation) {
    return Winograd.fits(layer) && layer.inputs() >= WINOGRAD_CHANNELS
        ? PlainKernels.activate(Winograd.convolve(layer, image), activation)
        : super.convolution(layer, image, activation);
  }

  @Override
  public int hiddenParts(int width) {
    int parts = 1;
    while (width > parts * WIDEST_HIDDEN_PART || width % parts != 0) {
      parts++;
    }
    return parts;
  }

  /**
   * Here the layout that oneDNN wants changes with the image's size, and going from one packed
   * layout to another takes far longer than packing afresh. So only a known size is packed ahead.
   */
  @Override
  Tensor pack(Convolution layer, Tensor image) {
    return image.length() == Tensor.VARYING
        ? layer.weight().apply("torch.contiguous(%s, memory_format=2)")
        : pack(layer, 1, image.length());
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

  /** Each sequence as one line of pixels, without a copy. */
  private static Tensor asImage(Tensor tokens) {
    return tokens.apply("torch.permute(torch.unsqueeze(%s, 1), [0, 3, 1, 2])");
  }
}
