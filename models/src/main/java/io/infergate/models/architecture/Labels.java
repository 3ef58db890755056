package io.infergate.models.architecture;

import io.infergate.models.checkpoint.Checkpoint;
import io.infergate.models.checkpoint.Config;
import io.infergate.models.graph.Tensor;
import java.util.List;
import java.util.stream.IntStream;

/** The names and the meaning of a classifying layer's outputs, by transformers' conventions. */
final class Labels {
  private Labels() {}

  static List<String> of(Checkpoint checkpoint, Config config, String layer) {
    Config names = config.section("id2label");
    return IntStream.range(0, checkpoint.weights().entry(layer + ".bias").shape().get(0))
        .mapToObj(id -> names.text(String.valueOf(id), "LABEL_" + id))
        .toList();
  }

  static Tensor probabilities(Config config, List<String> labels, Tensor logits) {
    return switch (config.text("problem_type", "single_label_classification")) {
      case "single_label_classification" ->
          labels.size() == 1 ? logits.sigmoid() : logits.softmax();
      case "multi_label_classification" -> logits.sigmoid();
      case "regression" -> logits;
      default -> throw config.unsupported("problem_type");
    };
  }
}
