package io.infergate.api.model;

import io.infergate.api.Image;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** Finds objects in images. */
public interface Detector {
  /** The objects that score above {@code threshold}, best first. */
  CompletionStage<List<Detection>> detect(Image image, double threshold);
}
