package io.infergate.models.graph;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * A value in a {@link Graph}. Its methods add operations and compute nothing. Sequences are [batch,
 * tokens, features]; images are [batch, channels, height, width], stored channels last.
 */
public final class Tensor {
  // The lengths of a tensor that depends on no input, and of one whose size follows the input's.
  static final int CONSTANT = 0;
  static final int VARYING = Integer.MAX_VALUE;

  private final Graph graph;
  private final String name;
  private final int length;

  Tensor(Graph graph, String name, int length) {
    this.graph = graph;
    this.name = name;
    this.length = length;
  }

  public static Tensor concat(int dimension, Tensor... parts) {
    String list = String.join(", ", Collections.nCopies(parts.length, "%s"));
    return parts[0].graph.emit("torch.cat([" + list + "], " + dimension + ")", (Object[]) parts);
  }

  public Tensor plus(Tensor other) {
    return apply("torch.add(%s, %s)", other);
  }

  public Tensor times(double factor) {
    return apply("torch.mul(%s, %s)", factor);
  }

  public Tensor exp() {
    return apply("torch.exp(%s)");
  }

  public Tensor sigmoid() {
    return apply("torch.sigmoid(%s)");
  }

  public Tensor tanh() {
    return apply("torch.tanh(%s)");
  }

  public Tensor zerosLike() {
    return apply("torch.zeros_like(%s)");
  }

  /** Along the last dimension. */
  public Tensor softmax() {
    return apply("torch.softmax(%s, -1)");
  }

  /** The greatest value along the last dimension, followed by its index. */
  public Tensor maxAndIndex() {
    Tensor index = apply("torch.to(torch.argmax(%s, -1, True), 6)");
    return concat(-1, apply("torch.amax(%s, [-1], True)"), index);
  }

  /** Scaled to length 1 along the last dimension. */
  public Tensor unit() {
    return apply("torch.div(%1$s, torch.linalg_vector_norm(%1$s, 2, [-1], True))");
  }

  /** A negative {@code start} counts from the end. */
  public Tensor slice(int dimension, int start, int count) {
    return apply("torch.contiguous(torch.narrow(%s, %s, %s, %s))", dimension, start, count);
  }

  /** This same tensor, with a promise of how many tokens each input has, for kernels to plan on. */
  public Tensor ofLength(int tokens) {
    return new Tensor(graph, name, tokens);
  }

  public Tensor firstToken() {
    return slice(1, 0, 1).ofLength(1);
  }

  public Tensor meanToken() {
    return to(NumberType.FP32).apply("torch.mean(%s, [1], True)").ofLength(1);
  }

  public Tensor lastToken() {
    return slice(1, -1, 1).ofLength(1);
  }

  public Tensor reshape(int... shape) {
    return apply("torch.reshape(%s, %s)", Arrays.toString(shape));
  }

  /** This one sequence, once for each row of {@code batch}. */
  public Tensor repeatedFor(Tensor batch) {
    return apply("torch.repeat(%s, [torch.size(%s, 0), 1, 1])", batch);
  }

  /** The rows of this table that {@code ids} name. */
  public Tensor lookUp(Tensor ids) {
    return apply("torch.embedding(%s, %s)", ids);
  }

  /** From RGB bytes, [batch, height, width, 3], to an image of {@code byte * scale + shift}. */
  public Tensor toImage(List<Double> scale, List<Double> shift) {
    // Whole lines vectorise, which runs of three channels would not.
    String line = "torch.repeat(%s, [torch.size(%s, 2)])";
    Tensor scales = constant(scale).apply(line, this);
    Tensor shifts = constant(shift).apply(line, this);
    return apply("torch.to(torch.flatten(%s, 2), 6)")
        .apply("torch.add_(torch.mul_(%s, %s), %s)", scales, shifts)
        .apply("torch.permute(torch.unflatten(%s, 2, [-1, 3]), [0, 3, 1, 2])");
  }

  /** From an image to the sequence of its pixels, line by line. */
  public Tensor toSequence() {
    return apply("torch.flatten(torch.permute(%s, [0, 2, 3, 1]), 1, 2)");
  }

  public Tensor maxPool(int size, int stride) {
    return apply(
        "torch.max_pool2d(%s, [%2$s, %2$s], [%3$s, %3$s], [%4$s, %4$s])", size, stride, size / 2);
  }

  /**
   * For each pixel of this image, sines and cosines of its line and then of its column, which both
   * run up to a full turn: [1, pixels, features].
   */
  public Tensor sinePositions(int features, double temperature) {
    Tensor periods =
        graph.emit(
            "torch.pow(%s, torch.div(torch.arange(0, %2$s, 2, dtype=6), %2$s))",
            temperature, features / 2);
    Tensor lines = waves(2, periods).apply("torch.unsqueeze(%s, 1)");
    return lines.apply(
        "torch.view(torch.cat(torch.broadcast_tensors([%s, %s]), -1), [1, -1, %s])",
        waves(3, periods), features);
  }

  private Tensor waves(int dimension, Tensor periods) {
    return apply(
            "torch.arange(1, torch.size(%1$s, %2$s) + 1, dtype=6, device=ops.prim.device(%1$s))",
            dimension)
        .apply("torch.mul(torch.div(%1$s, torch.add(%1$s[-1], 1e-6)), %2$s)", 2 * Math.PI)
        .apply("torch.div(torch.unsqueeze(%s, 1), %s)", periods)
        .apply("torch.flatten(torch.stack([torch.sin(%1$s), torch.cos(%1$s)], -1), 1)");
  }

  /** In that type. It costs nothing if this tensor has it already. */
  Tensor to(NumberType type) {
    graph.note(type);
    return apply("torch.to(%s, %s)", type.code());
  }

  /** An expression whose first operand is this tensor. */
  Tensor apply(String expression, Object... others) {
    Object[] operands = new Object[others.length + 1];
    operands[0] = this;
    System.arraycopy(others, 0, operands, 1, others.length);
    return graph.emit(expression, operands);
  }

  /** Numbers, or lists of them, as a tensor in the same graph. */
  Tensor constant(List<?> numbers) {
    return graph.constant(numbers);
  }

  Kernels kernels() {
    return graph.kernelsFor(this);
  }

  Graph graph() {
    return graph;
  }

  String name() {
    return name;
  }

  /** Tokens for each input. It picks kernels, and a result inherits its operands' greatest. */
  int length() {
    return length;
  }
}
