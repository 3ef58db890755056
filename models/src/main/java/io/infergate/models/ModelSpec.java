package io.infergate.models;

import io.infergate.models.architecture.TracedSpec;
import org.jspecify.annotations.Nullable;

/**
 * One configured model.
 *
 * @param source a hub name such as {@code facebook/detr-resnet-50}, or a local folder
 * @param revision a commit, branch or tag on the hub; {@code main} if null
 * @param threshold the score above which a matcher's pair counts as a match; its architecture's if
 *     null
 * @param precision how much accuracy it may trade for speed
 * @param preload whether {@link ModelHost#preload} loads it, instead of its first use
 * @param inputSize the shorter edge that a detector sees, in pixels; its checkpoint's if null
 * @param traced if not null, {@code source} is a TorchScript file, and this describes it
 */
public record ModelSpec(
    String source,
    @Nullable String revision,
    @Nullable Double threshold,
    Precision precision,
    boolean preload,
    @Nullable Integer inputSize,
    @Nullable TracedSpec traced) {
  /** A checkpoint as its own files describe it. */
  public ModelSpec(
      String source,
      @Nullable String revision,
      @Nullable Double threshold,
      Precision precision,
      boolean preload) {
    this(source, revision, threshold, precision, preload, null, null);
  }
}
