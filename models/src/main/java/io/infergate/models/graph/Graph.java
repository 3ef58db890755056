package io.infergate.models.graph;

import io.infergate.models.checkpoint.Safetensors;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Writes a network down as TorchScript, in two methods. An operation on weights alone goes into
 * {@code prepare}, which runs once; the rest go into {@code forward}. So whatever does not depend
 * on the input is folded, packing included, without an architecture having to ask.
 *
 * <p>Nothing from a checkpoint but numbers reaches the text.
 */
public final class Graph {
  /** A network: from its weights and a batch of inputs to a batch of outputs. */
  public interface Definition {
    Tensor forward(Weights weights, Tensor input);
  }

  /** Both methods, and the types that they compute in. {@code prepare} takes the weights' paths. */
  public record Source(String methods, Set<NumberType> arithmetic) {}

  private static final String METHODS =
      """
        def prepare(self: __torch__.M%s) -> List[Tensor]:
      %s    return [%s]
        def forward(self: __torch__.M, input: Tensor, constants: List[Tensor]) -> Tensor:
      %s    return torch.contiguous(%s)
      """;

  private final Target target;
  private final boolean randomWeights;
  private final StringBuilder prepare = new StringBuilder();
  private final StringBuilder forward = new StringBuilder();
  private final Map<String, Integer> constantsOfForward = new LinkedHashMap<>();
  private final Map<List<?>, Tensor> literals = new HashMap<>();
  private final Set<NumberType> arithmetic = EnumSet.noneOf(NumberType.class);
  private String indent = "    ";
  private int variables;

  private Graph(Target target, boolean randomWeights) {
    this.target = target;
    this.randomWeights = randomWeights;
  }

  public static Source trace(Definition definition, Safetensors weights, Target target) {
    return trace(definition, weights, target, false);
  }

  /** With {@link RandomWeights}, the program takes only their shapes, and opens no file. */
  public static Source trace(
      Definition definition, Safetensors weights, Target target, boolean randomWeights) {
    Graph graph = new Graph(target, randomWeights);
    Tensor input = new Tensor(graph, "input", Tensor.VARYING);
    String output =
        graph.inForward(
            definition.forward(new Weights(graph, weights, ""), input).to(NumberType.FP32));
    String files =
        IntStream.range(0, weights.files().size())
            .mapToObj(index -> ", file" + index + ": str")
            .collect(Collectors.joining());
    String constants = String.join(", ", graph.constantsOfForward.keySet());
    return new Source(
        METHODS.formatted(files, graph.prepare, constants, graph.forward, output),
        graph.arithmetic);
  }

  /** Packed weights pay off only on many tokens. */
  Kernels kernelsFor(Tensor input) {
    return (input.length() > 1 ? target : Target.PLAIN).kernels();
  }

  Target target() {
    return target;
  }

  boolean hasRandomWeights() {
    return randomWeights;
  }

  void note(NumberType used) {
    arithmetic.add(used);
  }

  Tensor constant(List<?> numbers) {
    return literals.computeIfAbsent(numbers, unused -> emit("torch.tensor(%s, dtype=6)", numbers));
  }

  /** Adds an expression, in which each {@code %s} is a tensor, a number or a list of numbers. */
  Tensor emit(String expression, Object... arguments) {
    int length = Tensor.CONSTANT;
    for (Object argument : arguments) {
      length = argument instanceof Tensor tensor ? Math.max(length, tensor.length()) : length;
    }
    boolean constant = length == Tensor.CONSTANT;
    List<Object> operands = new ArrayList<>();
    for (Object argument : arguments) {
      operands.add(argument instanceof Tensor t ? (constant ? t.name() : inForward(t)) : argument);
    }
    Tensor result = new Tensor(this, "v" + variables++, length);
    String value = String.format(Locale.ROOT, expression, operands.toArray());
    (constant ? prepare.append("    ") : forward.append(indent))
        .append(result.name() + " = " + value + "\n");
    return result;
  }

  /** A loop over a list of tensors that depend on the input. */
  void forEach(Tensor list, Consumer<Tensor> body) {
    Tensor item = new Tensor(this, "v" + variables++, Tensor.VARYING);
    nest("for " + item.name() + " in " + list.name(), () -> body.accept(item));
  }

  /** A branch on a condition that depends on the input. */
  void choose(Tensor condition, Runnable ifTrue, Runnable ifFalse) {
    nest("if " + condition.name(), ifTrue);
    nest("else", ifFalse);
  }

  private void nest(String header, Runnable body) {
    String outer = indent;
    forward.append(outer + header + ":\n");
    indent = outer + "  ";
    body.run();
    indent = outer;
  }

  private String inForward(Tensor tensor) {
    if (tensor.length() != Tensor.CONSTANT) {
      return tensor.name();
    }
    constantsOfForward.putIfAbsent(tensor.name(), constantsOfForward.size());
    return "constants[" + constantsOfForward.get(tensor.name()) + "]";
  }
}
