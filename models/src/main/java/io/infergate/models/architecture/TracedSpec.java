package io.infergate.models.architecture;

import java.util.List;

/**
 * What a TorchScript file does not say about itself. An image is stretched to {@code width} by
 * {@code height}, and each channel goes in as {@code (byte / 255 - mean) / deviation}.
 *
 * @param labels a detector's or a classifier's, by index
 * @param dimensions the length of an embedder's vectors
 */
public record TracedSpec(
    Task task,
    int width,
    int height,
    boolean bicubic,
    List<Double> mean,
    List<Double> deviation,
    List<String> labels,
    int dimensions) {
  /** What the file's {@code forward} gives. */
  public enum Task {
    DETECTOR,
    CLASSIFIER,
    EMBEDDER
  }
}
