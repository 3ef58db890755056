package io.infergate.models.architecture;

import io.infergate.api.model.Detection;
import io.infergate.models.image.Size;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/** All that a detector proposed for one image, kept compactly so that any threshold can follow. */
public final class Candidates {
  private static final int FIELDS = 6;

  // For each: a score, a label's index, and a box's corners in pixels.
  private final float[] numbers;
  private final List<String> labels;

  private Candidates(float[] numbers, List<String> labels) {
    this.numbers = numbers;
    this.labels = labels;
  }

  /** A proposal is a score, a label's index, and a box's centre and size as parts of the image. */
  static Candidates of(float[] proposals, List<String> labels, Size image) {
    float[] numbers = proposals.clone();
    for (int at = 0; at < numbers.length; at += FIELDS) {
      float x = proposals[at + 2];
      float y = proposals[at + 3];
      float halfWidth = proposals[at + 4] / 2;
      float halfHeight = proposals[at + 5] / 2;
      numbers[at + 2] = (x - halfWidth) * image.width();
      numbers[at + 3] = (y - halfHeight) * image.height();
      numbers[at + 4] = (x + halfWidth) * image.width();
      numbers[at + 5] = (y + halfHeight) * image.height();
    }
    return new Candidates(numbers, labels);
  }

  /** The inverse of {@link #toArray}. */
  public static Function<float[], Candidates> reader(List<String> labels) {
    return numbers -> new Candidates(numbers, labels);
  }

  public float[] toArray() {
    return numbers.clone();
  }

  /** Best first. */
  public List<Detection> above(double threshold) {
    List<Detection> found = new ArrayList<>();
    for (int at = 0; at < numbers.length; at += FIELDS) {
      if (numbers[at] > threshold) {
        String label = labels.get((int) numbers[at + 1]);
        found.add(
            new Detection(
                label,
                numbers[at],
                numbers[at + 2],
                numbers[at + 3],
                numbers[at + 4],
                numbers[at + 5]));
      }
    }
    found.sort(Comparator.comparingDouble(Detection::confidenceScore).reversed());
    return found;
  }
}
