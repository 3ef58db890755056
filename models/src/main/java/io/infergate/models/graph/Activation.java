package io.infergate.models.graph;

import io.infergate.models.checkpoint.Config;

/** The function that follows a layer. */
public enum Activation {
  NONE,
  RELU,
  GELU,
  GELU_TANH;

  /** The one that an option names, in transformers' terms. */
  public static Activation of(Config config, String key, String otherwise) {
    return switch (config.text(key, otherwise)) {
      case "relu" -> RELU;
      case "gelu" -> GELU;
      case "gelu_new", "gelu_pytorch_tanh" -> GELU_TANH;
      default -> throw config.unsupported(key);
    };
  }
}
