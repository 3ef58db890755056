package io.infergate.models.architecture;

import io.infergate.api.model.Detection;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** All that a detector proposed for one image, kept compactly so that any threshold can follow. */
public final class Candidates {
  private static final int FIELDS = 6;

  private final float[] proposals;
  private final List<String> labels;
  private final int width;
  private final int height;

  /** A proposal is a score, a label's index, and a box's centre and size as parts of the image. */
  Candidates(float[] proposals, List<String> labels, int width, int height) {
    this.proposals = proposals;
    this.labels = labels;
    this.width = width;
    this.height = height;
  }

  /** Best first. */
  public List<Detection> above(double threshold) {
    List<Detection> found = new ArrayList<>();
    for (int at = 0; at < proposals.length; at += FIELDS) {
      if (proposals[at] > threshold) {
        float x = proposals[at + 2];
        float y = proposals[at + 3];
        float halfWidth = proposals[at + 4] / 2;
        float halfHeight = proposals[at + 5] / 2;
        found.add(
            new Detection(
                labels.get((int) proposals[at + 1]),
                proposals[at],
                (x - halfWidth) * width,
                (y - halfHeight) * height,
                (x + halfWidth) * width,
                (y + halfHeight) * height));
      }
    }
    found.sort(Comparator.comparingDouble(Detection::confidenceScore).reversed());
    return found;
  }
}
