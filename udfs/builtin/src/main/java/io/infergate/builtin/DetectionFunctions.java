package io.infergate.builtin;

import io.infergate.api.Default;
import io.infergate.api.Image;
import io.infergate.api.Udf;
import io.infergate.api.model.Detection;
import io.infergate.api.model.Detector;
import io.infergate.api.model.Models;
import io.infergate.api.model.Pictures;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** Functions of the model named {@code detector}. */
public final class DetectionFunctions {
  private static final String THRESHOLD = "0.9";

  private final Detector detector;
  private final Pictures pictures;

  public DetectionFunctions(Models models) {
    this.detector = models.detector("detector");
    this.pictures = models.pictures();
  }

  @Udf(description = "A row for each object in the image, best first, with its box in pixels")
  public CompletionStage<List<Detection>> objectsInference(
      Image image, @Default(THRESHOLD) double threshold) {
    return detector.detect(image, threshold);
  }

  @Udf(description = "The image as a JPEG, with a labelled box around each object")
  public CompletionStage<Image> drawObjects(Image image, @Default(THRESHOLD) double threshold) {
    return detector.detect(image, threshold).thenApplyAsync(found -> pictures.draw(image, found));
  }
}
