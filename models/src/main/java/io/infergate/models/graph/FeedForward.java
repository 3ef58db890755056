package io.infergate.models.graph;

/** A transformer's two-layer perceptron. */
public record FeedForward(Linear up, Activation activation, Linear down) {
  /** The output plus a residual. The hidden layer is worked through in parts if that is faster. */
  public Tensor addTo(Tensor residual, Tensor input) {
    int parts = input.kernels().hiddenParts(up.outputs());
    Tensor sum = residual;
    for (int part = 0; part < parts; part++) {
      Tensor hidden = up.outputPart(part, parts).apply(input, activation);
      sum = down.inputPart(part, parts).addTo(sum, hidden);
    }
    return sum;
  }
}
