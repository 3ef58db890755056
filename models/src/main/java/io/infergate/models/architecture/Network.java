package io.infergate.models.architecture;

import io.infergate.models.graph.Graph;
import io.infergate.models.graph.Packing;
import io.infergate.models.graph.Tensor;
import io.infergate.models.graph.Weights;
import io.infergate.models.schedule.Prepared;
import java.nio.file.Path;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One way through a model, such as a matcher's image tower.
 *
 * @param preparation turns an input into a row, and says how to read the output
 * @param definition the layers
 * @param batchRows the most rows that are worth running together
 * @param traced a TorchScript file that carries on from the layers' output
 */
public record Network<I, O>(
    Function<I, Prepared<O>> preparation,
    Graph.Definition definition,
    int batchRows,
    @Nullable Path traced) {
  // A batch of texts is usually full earlier, by its number of tokens.
  private static final int BATCH_TEXTS = 64;

  Network(Function<I, Prepared<O>> preparation, Graph.Definition definition, int batchRows) {
    this(preparation, definition, batchRows, null);
  }

  /** For rows made by {@link Row#ofText}. */
  static <I, O> Network<I, O> ofTexts(
      Function<I, Prepared<O>> preparation, BiFunction<Weights, Packing, Tensor> layers) {
    return new Network<>(
        preparation, (weights, input) -> layers.apply(weights, Packing.of(input)), BATCH_TEXTS);
  }
}
