package io.infergate.models.architecture;

import io.infergate.api.Embedding;
import io.infergate.api.Image;
import io.infergate.models.checkpoint.Checkpoint;
import io.infergate.models.checkpoint.Config;
import io.infergate.models.engine.Row;
import io.infergate.models.engine.Tokenizer;
import io.infergate.models.graph.Activation;
import io.infergate.models.graph.Packing;
import io.infergate.models.graph.Tensor;
import io.infergate.models.graph.Weights;
import io.infergate.models.image.Scale;
import io.infergate.models.schedule.Prepared;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.LongStream;

/** CLIP (Radford et al., 2021): two transformers, whose embeddings are compared by their cosine. */
final class Clip implements Architecture.Matching {
  private final Checkpoint checkpoint;
  private final Config config;
  private final Config vision;
  private final Config text;
  private final int patchSize;
  private final int length;

  Clip(Checkpoint checkpoint, Config config) {
    config.require("architectures", List.of("CLIPModel"));
    this.checkpoint = checkpoint;
    this.config = config;
    this.vision = side(config, "vision_config");
    this.text = side(config, "text_config");
    this.patchSize = vision.integer("patch_size", 32);
    int side = vision.integer("image_size", 224) / patchSize;
    this.length = 1 + side * side;
    vision.require("num_channels", 3);
  }

  @Override
  public List<String> files() {
    return List.of(ImageProcessor.FILE, Tokenizer.FILE);
  }

  @Override
  public int dimensions() {
    return config.integer("projection_dim", 512);
  }

  /** A starting point: the cosines of true pairs differ from one checkpoint to the next. */
  @Override
  public double threshold() {
    return 0.25;
  }

  @Override
  public Network<Image, Embedding> images(Scale scale) {
    ImageProcessor processor = ImageProcessor.of(checkpoint, ProcessorKind.CLIP, scale);
    return new Network<>(
        image -> processor.prepare(image, (output, size) -> Embedding.of(output)),
        (weights, pixels) -> embedImage(weights, processor.normalize(pixels)),
        Tower.batchRows(length));
  }

  @Override
  public Network<String, Embedding> texts() {
    Tokenizer tokenizer = new Tokenizer(checkpoint.file(Tokenizer.FILE));
    long[] marks = tokenizer.marks();
    int room = text.integer("max_position_embeddings", 77) - marks.length;
    return Network.ofTexts(
        words -> {
          LongStream.Builder ids = LongStream.builder().add(marks[0]);
          // The model is read at the first end token, and nothing after it can matter.
          Arrays.stream(tokenizer.ids(words, room))
              .limit(room)
              .takeWhile(id -> id != marks[1])
              .forEach(ids);
          long[] framed = ids.add(marks[1]).build().toArray();
          return new Prepared<>(Row.ofText(framed, framed.length), Embedding::of);
        },
        this::embedTexts);
  }

  @Override
  public DoubleUnaryOperator scoring() {
    return DoubleUnaryOperator.identity();
  }

  /** Older checkpoints have a second section, which then wins. */
  private static Config side(Config config, String key) {
    return config.section(config.isSection(key + "_dict") ? key + "_dict" : key);
  }

  private Tensor embedImage(Weights weights, Tensor image) {
    Tower tower = Tower.of(Tower.Naming.CLIP, vision, 12, 1e-5, "quick_gelu");
    Weights model = weights.at("vision_model");
    Weights embeddings = model.at("embeddings");
    Tensor patches =
        embeddings
            .convolutionWithoutBias("patch_embedding", patchSize)
            .apply(image, Activation.NONE)
            .toSequence();
    Tensor tokens =
        Tensor.concat(1, embeddings.tensor("class_embedding").repeatedFor(patches), patches)
            .ofLength(length)
            .plus(embeddings.tensor("position_embedding.weight"));
    Tensor first =
        tower.encodeOne(model, tower.norm(model, "pre_layrnorm", tokens), Tensor::firstToken);
    return weights
        .linearWithoutBias("visual_projection")
        .apply(tower.norm(model, "post_layernorm", first))
        .unit();
  }

  private Tensor embedTexts(Weights weights, Packing texts) {
    Tower tower = Tower.of(Tower.Naming.CLIP, text, 8, 1e-5, "quick_gelu");
    Weights model = weights.at("text_model");
    Tensor words =
        model
            .tensor("embeddings.token_embedding.weight")
            .lookUp(texts.ids())
            .plus(model.tensor("embeddings.position_embedding.weight").lookUp(texts.positions()));
    Tensor last = Packing.unpack(texts.lasts(tower.encodeCausally(model, words, texts)));
    return weights
        .linearWithoutBias("text_projection")
        .apply(tower.norm(model, "final_layer_norm", last))
        .unit();
  }
}
