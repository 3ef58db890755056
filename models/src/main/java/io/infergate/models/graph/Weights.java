package io.infergate.models.graph;

import io.infergate.models.checkpoint.Safetensors;
import java.util.List;

/** The part of a checkpoint under one prefix, such as {@code encoder.layers.0.}, as blocks. */
public final class Weights {
  private static final double BATCH_NORM_EPSILON = 1e-5;

  private final Graph graph;
  private final Safetensors file;
  private final String prefix;

  Weights(Graph graph, Safetensors file, String prefix) {
    this.graph = graph;
    this.file = file;
    this.prefix = prefix;
  }

  public Weights at(String name) {
    return new Weights(graph, file, prefix + name + ".");
  }

  public boolean has(String name) {
    return file.has(prefix + name);
  }

  /**
   * A copy in fp32. The file is mapped for this one tensor and let go at once, so that its pages
   * never count as resident beside the packed weights.
   */
  public Tensor tensor(String name) {
    Safetensors.Entry entry = file.entry(prefix + name);
    if (graph.hasRandomWeights()) {
      return RandomWeights.of(graph, prefix + name, entry.shape());
    }
    int type =
        switch (entry.encoding()) {
          case F16 -> 5;
          case F32 -> 6;
          case BF16 -> 15;
        };
    Tensor bytes =
        graph.emit(
            "torch.narrow(torch.from_file(file%s, False, %s, dtype=0), 0, %s, %s)",
            file.files().indexOf(entry.file()),
            entry.offset() + entry.length(),
            entry.offset(),
            entry.length());
    boolean aligned = entry.offset() % entry.encoding().bytes() == 0;
    return (aligned ? bytes : bytes.apply("torch.clone(%s)"))
        .apply("torch.view(torch.to(torch.view_copy(%s, dtype=%s), 6), %s)", type, entry.shape());
  }

  public Linear linear(String name) {
    return linear(name + ".weight", name + ".bias");
  }

  public Linear linear(String weight, String bias) {
    List<Integer> shape = shape(weight);
    return new Linear(tensor(weight), tensor(bias), shape.get(1), shape.get(0));
  }

  public Linear linearWithoutBias(String name) {
    List<Integer> shape = shape(name + ".weight");
    return new Linear(tensor(name + ".weight"), zeros(shape.get(0)), shape.get(1), shape.get(0));
  }

  /** Without padding too. */
  public Convolution convolutionWithoutBias(String name, int stride) {
    List<Integer> shape = shape(name + ".weight");
    return new Convolution(tensor(name + ".weight"), zeros(shape.get(0)), shape, stride, 0);
  }

  /** A convolution with a bias and no padding. */
  public Convolution convolution(String name, int stride) {
    String weight = name + ".weight";
    return new Convolution(tensor(weight), tensor(name + ".bias"), shape(weight), stride, 0);
  }

  /** A convolution padded by half its size, with the batch norm that follows folded into it. */
  public Convolution convolution(String name, String batchNorm, int stride) {
    Weights norm = at(batchNorm);
    Tensor scale =
        graph.emit(
            "torch.mul(%s, torch.rsqrt(torch.add(%s, %s)))",
            norm.tensor("weight"), norm.tensor("running_var"), BATCH_NORM_EPSILON);
    Tensor weight =
        tensor(name + ".weight").apply("torch.mul(%s, torch.view(%s, [-1, 1, 1, 1]))", scale);
    Tensor bias =
        norm.tensor("bias")
            .apply("torch.sub(%s, torch.mul(%s, %s))", norm.tensor("running_mean"), scale);
    List<Integer> shape = shape(name + ".weight");
    return new Convolution(weight, bias, shape, stride, shape.get(2) / 2);
  }

  /**
   * Attention from projections named {@code q_proj}, {@code k_proj}, {@code v_proj} and {@code
   * out_proj}.
   */
  public Attention attention(String name, int heads) {
    return at(name).attention("q_proj", "k_proj", "v_proj", "out_proj", heads);
  }

  public Attention attention(String query, String key, String value, String output, int heads) {
    return new Attention(linear(query), linear(key), linear(value), linear(output), heads);
  }

  /** A perceptron from layers named {@code fc1} and {@code fc2}. */
  public FeedForward feedForward(Activation activation) {
    return feedForward("fc1", activation, "fc2");
  }

  public FeedForward feedForward(String up, Activation activation, String down) {
    return new FeedForward(linear(up), activation, linear(down));
  }

  public Tensor layerNorm(String name, Tensor input, double epsilon) {
    boolean isOld = has(name + ".gamma"); // The first BERT checkpoints keep TensorFlow's names.
    String weight = name + (isOld ? ".gamma" : ".weight");
    return input
        .to(NumberType.FP32)
        .apply(
            "torch.layer_norm(%s, %s, %s, %s, %s)",
            shape(weight), tensor(weight), tensor(name + (isOld ? ".beta" : ".bias")), epsilon);
  }

  private Tensor zeros(int count) {
    return graph.emit("torch.zeros([%s], dtype=6)", count);
  }

  private List<Integer> shape(String name) {
    return file.entry(prefix + name).shape();
  }
}
