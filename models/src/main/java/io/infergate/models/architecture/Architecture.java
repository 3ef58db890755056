package io.infergate.models.architecture;

import static io.infergate.models.checkpoint.Checkpoint.unusable;

import io.infergate.api.Embedding;
import io.infergate.api.Image;
import io.infergate.models.checkpoint.Checkpoint;
import io.infergate.models.checkpoint.Config;
import io.infergate.models.engine.Row;
import io.infergate.models.image.Scale;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A family of checkpoints. Making one reads {@code config.json} and no other file. */
public interface Architecture {
  /** {@code inputSize} stands in for a detector's shorter edge. */
  static Architecture of(Checkpoint checkpoint, @Nullable Integer inputSize) {
    Config config = checkpoint.config(Checkpoint.CONFIG);
    Architecture architecture =
        switch (config.text("model_type", "")) {
          case "bert" -> TextEncoder.withHead(checkpoint, config, new Bert(config));
          case "clip" -> new Clip(checkpoint, config);
          case "detr" -> new Detr(checkpoint, config, inputSize);
          case "distilbert" -> TextEncoder.withHead(checkpoint, config, new DistilBert(config));
          case "resnet" -> new ResNet(checkpoint, config);
          case "siglip" -> new Siglip(checkpoint, config);
          case "vit" -> new Vit(checkpoint, config);
          default -> throw config.unsupported("model_type");
        };
    if (inputSize != null && !(architecture instanceof Detecting)) {
      throw unusable("input_size is for detectors alone");
    }
    return architecture;
  }

  /** The files that it needs beside the configuration and the weights. */
  List<String> files();

  /** An architecture whose outputs have names. */
  interface Labelling extends Architecture {
    List<String> labels();
  }

  /** An architecture whose outputs are vectors. */
  interface Embeddings extends Architecture {
    int dimensions();
  }

  /** An architecture that can be a detector. */
  interface Detecting extends Labelling {
    Network<Image, Candidates> objects(Scale scale);
  }

  /** An architecture that can be a classifier of images. */
  interface ClassifyingImages extends Labelling {
    Network<Image, float[]> probabilities(Scale scale);
  }

  /** An architecture that can be a classifier of texts. */
  interface ClassifyingTexts extends Labelling {
    Network<String, float[]> probabilities();
  }

  /** An architecture that can be a reranker. Its input is a query and a text. */
  interface Reranking extends Architecture {
    Network<List<String>, float[]> relevance();
  }

  /** An architecture that can be a tagger. */
  interface Tagging extends Labelling {
    /** Blocks to load the tokenizer. */
    Function<String, Passage> reader();

    /** For each token of one of a passage's windows, its best score and that label's index. */
    Network<Row, float[]> tags();
  }

  /** An architecture that can be an embedder. */
  interface EmbeddingSentences extends Embeddings {
    Network<String, Embedding> sentences();
  }

  /** An architecture that has at least a matcher's side for images. */
  interface EmbeddingImages extends Embeddings {
    Network<Image, Embedding> images(Scale scale);
  }

  /** An architecture that can be a matcher. */
  interface Matching extends EmbeddingImages {
    /** The score above which a pair counts as a match, unless another is configured. */
    double threshold();

    Network<String, Embedding> texts();

    /** From the cosine of two embeddings to their score. It never falls as the cosine rises. */
    DoubleUnaryOperator scoring();
  }
}
