package io.infergate.models.graph;

import static io.infergate.models.graph.NumberType.FP32;
import static io.infergate.models.graph.NumberType.INT8;

import java.util.List;
import java.util.stream.IntStream;

/**
 * Runs wide linear layers on 8-bit integers, and leaves the rest to other kernels.
 *
 * <p>Each token has its own scale, so it needs no calibration and its neighbours cannot matter. A
 * few features of a transformer are far larger than the others and would use up the whole range. So
 * each block of features is first rotated by a Hadamard matrix, which spreads them evenly. The
 * weights are rotated alike, which leaves the product as it was.
 */
final class Int8Kernels implements Kernels {
  // In a narrower layer, converting the tokens takes about as long as the integers save.
  private static final int WIDE = 384;
  private static final int BLOCK = 32;
  private static final int GREATEST_INPUT = 127;
  // oneDNN is only quick on unsigned inputs, in which this stands for zero.
  private static final int ZERO = 128;

  private final Kernels others;
  private final int greatestWeight;

  private Int8Kernels(Kernels others, int greatestWeight) {
    this.others = others;
    this.greatestWeight = greatestWeight;
  }

  static Kernels withVnni(Kernels others) {
    return new Int8Kernels(others, 127);
  }

  /** Here pairs of products are summed in 16 bits, which full weights would overflow. */
  static Kernels withoutVnni(Kernels others) {
    return new Int8Kernels(others, 63);
  }

  @Override
  public Tensor linear(Linear layer, Tensor input, Activation activation) {
    if (!isWide(layer)) {
      return others.linear(layer, input, activation);
    }
    // The two forms of GELU differ by far less than the rounding, and this one is five times as
    // fast.
    Activation quick = activation == Activation.GELU_TANH ? Activation.GELU : activation;
    return PlainKernels.activate(product(layer, input), quick);
  }

  @Override
  public Tensor linearPlus(Linear layer, Tensor input, Tensor residual) {
    return isWide(layer)
        ? product(layer, input).apply("torch.add_(%s, %s)", residual)
        : others.linearPlus(layer, input, residual);
  }

  @Override
  public Tensor convolution(Convolution layer, Tensor image, Activation activation) {
    return others.convolution(layer, image, activation);
  }

  @Override
  public Tensor convolutionOnto(Convolution layer, Tensor image, Tensor residual) {
    return others.convolutionOnto(layer, image, residual);
  }

  @Override
  public Tensor multiply(Tensor left, Tensor right) {
    return others.multiply(left, right);
  }

  @Override
  public Tensor attention(Tensor queries, Tensor keys, Tensor values) {
    return others.attention(queries, keys, values);
  }

  private static boolean isWide(Linear layer) {
    return Math.min(layer.inputs(), layer.outputs()) >= WIDE && layer.inputs() % BLOCK == 0;
  }

  private Tensor product(Linear layer, Tensor input) {
    Tensor weights = rotate(layer.weight());
    Tensor weightSteps = steps(weights, greatestWeight);
    Tensor packed =
        weights
            .apply("torch.round_(torch.div_(%s, %s))", weightSteps)
            .to(INT8)
            .apply("ops.onednn.qlinear_prepack(%s, None)");
    Tensor scales = weightSteps.reshape(-1);
    Tensor zeroPoints = scales.apply("torch.zeros_like(%s, dtype=4)");

    Tensor tokens = rotate(input.to(FP32));
    Tensor tokenSteps = steps(tokens, GREATEST_INPUT);
    return tokens
        .apply("torch.round_(torch.mul_(%s, torch.reciprocal(%s)))", tokenSteps)
        .to(INT8) // Only this conversion is vectorised. From here, unsigned bytes wrap around.
        .apply("torch.add_(torch.to(%s, 0), %s)", ZERO)
        .apply(
            "ops.onednn.qlinear_pointwise(%s, 1.0, %s, %s, %s, %s, None, 1.0, 0, 6, %s)",
            ZERO, packed, scales, zeroPoints, OneDnnKernels.fused(Activation.NONE))
        .apply("torch.addcmul(%2$s, %1$s, %3$s, out=%1$s)", layer.bias(), tokenSteps);
  }

  /** For each row, the step that takes its largest magnitude to {@code greatest}. Never zero. */
  private static Tensor steps(Tensor rows, int greatest) {
    return rows.apply(
            "torch.maximum(torch.amax(%1$s, [-1], True), torch.neg(torch.amin(%1$s, [-1], True)))")
        .apply("torch.clamp_min_(torch.div_(%s, %s), 1e-30)", greatest);
  }

  private static Tensor rotate(Tensor rows) {
    Tensor matrix = OneDnnKernels.packLinear(rows.constant(hadamard()));
    return rows.apply(
        "torch.view_as(ops.mkldnn._linear_pointwise(torch.reshape(%1$s, [-1, %2$s]), %3$s, None, %4$s), %1$s)",
        BLOCK, matrix, OneDnnKernels.fused(Activation.NONE));
  }

  /** Sylvester's matrix, scaled so that it keeps lengths. */
  private static List<List<Double>> hadamard() {
    return IntStream.range(0, BLOCK)
        .mapToObj(
            row ->
                IntStream.range(0, BLOCK)
                    .mapToObj(
                        column -> Math.pow(-1, Integer.bitCount(row & column)) / Math.sqrt(BLOCK))
                    .toList())
        .toList();
  }
}
