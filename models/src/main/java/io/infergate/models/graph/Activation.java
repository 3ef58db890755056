package io.infergate.models.graph;

import io.infergate.models.checkpoint.Config;

/** The function that follows a layer. */
public enum Activation {
  NONE,
  RELU,
  GELU,
  GELU_TANH,
  QUICK_GELU;

  /** The one that an option names, in transformers' terms. */
  public static Activation of(Config config, String key, String otherwise) {
    return switch (config.text(key, otherwise)) {
      case "relu" -> RELU;
      case "gelu" -> GELU;
      case "gelu_new", "gelu_pytorch_tanh" -> GELU_TANH;
      case "quick_gelu" -> QUICK_GELU;
      default -> throw config.unsupported(key);
    };
  }
}
