package io.infergate.models.architecture;

import io.infergate.api.Embedding;
import io.infergate.api.Image;
import io.infergate.models.checkpoint.Checkpoint;
import io.infergate.models.checkpoint.Config;
import io.infergate.models.image.Scale;
import java.util.List;
import java.util.function.DoubleUnaryOperator;

/** A family of checkpoints. Making one reads {@code config.json} and no other file. */
public interface Architecture {
  static Architecture of(Checkpoint checkpoint) {
    Config config = checkpoint.config(Checkpoint.CONFIG);
    return switch (config.text("model_type", "")) {
      case "detr" -> new Detr(checkpoint, config);
      case "siglip" -> new Siglip(checkpoint, config);
      default -> throw config.unsupported("model_type");
    };
  }

  /** The files that it needs beside the configuration and the weights. */
  List<String> files();

  /** An architecture that can be a detector. */
  interface Detecting extends Architecture {
    List<String> labels();

    Network<Image, Candidates> objects(Scale scale);
  }

  /** An architecture that can be a matcher. */
  interface Matching extends Architecture {
    int dimensions();

    /** The score above which a pair counts as a match, unless another is configured. */
    double threshold();

    Network<Image, Embedding> images(Scale scale);

    Network<String, Embedding> texts();

    /** From the cosine of two embeddings to their score. */
    DoubleUnaryOperator scoring();
  }
}
