package io.infergate.models.graph;

/**
 * A convolution as a linear layer over patches, for images of few pixels. There, laying out the
 * weights anew costs as much as the products, and only a linear layer's can be packed once for
 * every batch size and number of threads.
 */
record Patches(Convolution layer) {
  private static final int FEW_PIXELS = 100;

  boolean suit() {
    if (layer.weight().graph().target().isForGpus()) {
      return false; // cuDNN takes the weights as they lie, and makes no copy of the patches.
    }
    return pixels() > 0 && pixels() < FEW_PIXELS;
  }

  Tensor apply(Tensor image, Activation activation) {
    return asImage(linear().apply(of(image), activation));
  }

  Tensor rectifyOnto(Tensor residual, Tensor image) {
    Tensor sum = linear().addTo(residual.toSequence().ofLength(pixels()), of(image));
    return asImage(PlainKernels.activate(sum, Activation.RELU));
  }

  private Linear linear() {
    int inputs = layer.size() * layer.size() * layer.inputs();
    Tensor weight = layer.weight().toSequence().reshape(layer.outputs(), inputs);
    return new Linear(weight, layer.bias(), inputs, layer.outputs());
  }

  private Tensor of(Tensor image) {
    Tensor lines = image.apply("torch.permute(%s, [0, 2, 3, 1])");
    if (layer.padding() > 0) {
      lines =
          lines.apply(
              "torch.constant_pad_nd(%1$s, [0, 0, %2$s, %2$s, %2$s, %2$s])", layer.padding());
    }
    return lines
        .apply(
            "torch.unfold(torch.unfold(%1$s, 1, %2$s, %3$s), 2, %2$s, %3$s)",
            layer.size(), layer.stride())
        .apply("torch.contiguous(torch.permute(%s, [0, 1, 2, 4, 5, 3]))")
        .reshape(-1, pixels(), layer.size() * layer.size() * layer.inputs())
        .ofLength(pixels());
  }

  private Tensor asImage(Tensor pixels) {
    return pixels
        .reshape(-1, layer.outputSide(), layer.outputSide(), layer.outputs())
        .apply("torch.permute(%s, [0, 3, 1, 2])")
        .ofLength(Tensor.VARYING);
  }

  private int pixels() {
    return layer.outputSide() * layer.outputSide();
  }
}
