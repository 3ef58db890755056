package io.infergate.models.graph;

import java.util.List;

/**
 * Stands in for a checkpoint's numbers. They are a hash of each one's name and place, so that any
 * version of PyTorch draws the same, and are scaled to keep activations near 1.
 */
final class RandomWeights {
  private static final List<Integer> MULTIPLIERS = List.of(0x41C64E6D, 0x2C1B3C6D, 0x297A2D39);
  private static final double VECTOR_SPREAD = 0.1;

  private RandomWeights() {}

  static Tensor of(Graph graph, String name, List<Integer> shape) {
    long count = shape.stream().mapToLong(size -> size).reduce(1, Math::multiplyExact);
    long seed = name.hashCode() & Integer.MAX_VALUE;
    Tensor bits = graph.emit("torch.arange(%s, %s)", seed, seed + count);
    for (int multiplier : MULTIPLIERS) {
      bits =
          bits.apply("torch.bitwise_and(torch.mul(%s, %s), %s)", multiplier, Integer.MAX_VALUE)
              .apply("torch.bitwise_xor(%1$s, torch.bitwise_right_shift(%1$s, 15))");
    }
    boolean isVector = shape.size() < 2;
    double spread = isVector ? VECTOR_SPREAD : Math.sqrt(3.0 * shape.get(0) / count);
    int centre = isVector && name.matches(".*\\.(weight|gamma|running_var)") ? 1 : 0;
    return bits.apply(
        "torch.view(torch.add(torch.mul(torch.to(%s, 6), %s), %s), %s)",
        spread / 0x1p30, centre - spread, shape);
  }
}
