package io.infergate.api.model;

import io.infergate.api.Image;
import java.util.List;

/** Work on images that needs no model. These calls block, and fail on an undecodable image. */
public interface Pictures {
  /** A JPEG of the upright image with a labelled box around each detection. */
  Image draw(Image image, List<Detection> detections);

  /** A JPEG of the upright image, shrunk if need be so that no side exceeds {@code pixels}. */
  Image thumbnail(Image image, int pixels);
}
