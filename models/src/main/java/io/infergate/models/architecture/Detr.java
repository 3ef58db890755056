package io.infergate.models.architecture;

import static io.infergate.models.graph.Activation.NONE;
import static io.infergate.models.graph.Activation.RELU;

import io.infergate.api.Image;
import io.infergate.models.checkpoint.Checkpoint;
import io.infergate.models.checkpoint.Config;
import io.infergate.models.graph.Activation;
import io.infergate.models.graph.Linear;
import io.infergate.models.graph.Tensor;
import io.infergate.models.graph.Weights;
import io.infergate.models.image.Scale;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** DETR (Carion et al., 2020): a ResNet, and a transformer whose queries each propose an object. */
final class Detr implements Architecture.Detecting {
  private static final double EPSILON = 1e-5;
  private static final double POSITION_TEMPERATURE = 10_000;

  private final Checkpoint checkpoint;
  private final Config config;
  private final Activation activation;
  private final int width;
  private final @Nullable Integer inputSize;

  Detr(Checkpoint checkpoint, Config config, @Nullable Integer inputSize) {
    config.require("architectures", List.of("DetrForObjectDetection"));
    config.require("position_embedding_type", "sine");
    config.require("dilation", false);
    config.require("use_timm_backbone", true);
    config.section("backbone_config").require("model_type", "timm_backbone");
    config.section("backbone_config").require("output_stride", 32);
    config.section("backbone_kwargs").require("output_stride", 32);
    for (Config section : List.of(config, config.section("backbone_config"))) {
      section.require("backbone", "resnet50", "resnet101", "resnet152");
    }
    this.checkpoint = checkpoint;
    this.config = config;
    this.inputSize = inputSize;
    this.activation = Activation.of(config, "activation_function", "relu");
    this.width = config.integer("d_model", 256);
  }

  @Override
  public List<String> files() {
    return List.of(ImageProcessor.FILE);
  }

  @Override
  public List<String> labels() {
    List<String> classes = Labels.of(checkpoint, config, "class_labels_classifier");
    return classes.subList(0, classes.size() - 1); // The last is "no object".
  }

  @Override
  public Network<Image, Candidates> objects(Scale scale) {
    ImageProcessor processor = ImageProcessor.of(checkpoint, ProcessorKind.DETR, scale, inputSize);
    List<String> labels = labels();
    return new Network<>(
        image -> processor.prepare(image, (output, size) -> Candidates.of(output, labels, size)),
        (weights, pixels) ->
            propose(weights, transform(weights.at("model"), processor.normalize(pixels))),
        1); // One image is already thousands of rows for each product.
  }

  private Tensor transform(Weights model, Tensor image) {
    Tensor features = ResNet.features(model.at("backbone.conv_encoder.model"), image);
    Tensor grid = model.convolution("input_projection", 1).apply(features, NONE);
    Tensor positions = grid.sinePositions(width, POSITION_TEMPERATURE);
    Tensor memory = grid.toSequence();
    for (int index = 0; index < config.integer("encoder_layers", 6); index++) {
      Weights layer = model.at("encoder.layers." + index);
      int heads = config.integer("encoder_attention_heads", 8);
      memory = feedForward(layer, selfAttention(layer, memory, positions, heads));
    }
    return decode(model, memory, memory.plus(positions));
  }

  private Tensor decode(Weights model, Tensor memory, Tensor keys) {
    int heads = config.integer("decoder_attention_heads", 8);
    Tensor positions = model.tensor("query_position_embeddings.weight").reshape(1, -1, width);
    // The queries start at zero, so the first self-attention is folded into a constant.
    Tensor queries = positions.zerosLike();
    for (int index = 0; index < config.integer("decoder_layers", 6); index++) {
      Weights layer = model.at("decoder.layers." + index);
      queries = selfAttention(layer, queries, positions, heads);
      queries = index == 0 ? queries.repeatedFor(memory) : queries;
      queries =
          layer
              .attention("encoder_attn", heads)
              .addTo(queries, queries.plus(positions), keys, memory);
      queries = feedForward(layer, layer.layerNorm("encoder_attn_layer_norm", queries, EPSILON));
    }
    return model.layerNorm("decoder.layernorm", queries, EPSILON);
  }

  private static Tensor selfAttention(Weights layer, Tensor tokens, Tensor positions, int heads) {
    Tensor placed = tokens.plus(positions);
    Tensor attended = layer.attention("self_attn", heads).addTo(tokens, placed, placed, tokens);
    return layer.layerNorm("self_attn_layer_norm", attended, EPSILON);
  }

  private Tensor feedForward(Weights layer, Tensor tokens) {
    return layer.layerNorm(
        "final_layer_norm", layer.feedForward(activation).addTo(tokens, tokens), EPSILON);
  }

  /** For each query, the six numbers that {@link Candidates} reads. */
  private static Tensor propose(Weights weights, Tensor queries) {
    Linear classifier = weights.linear("class_labels_classifier");
    Tensor best =
        classifier.apply(queries).softmax().slice(2, 0, classifier.outputs() - 1).maxAndIndex();
    Weights boxes = weights.at("bbox_predictor.layers");
    Tensor hidden = boxes.linear("1").apply(boxes.linear("0").apply(queries, RELU), RELU);
    return Tensor.concat(2, best, boxes.linear("2").apply(hidden).sigmoid());
  }
}
