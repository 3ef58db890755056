package io.infergate.api.model;

import io.infergate.api.Image;
import java.util.List;

/** Work on images that needs no model. These calls block. */
public interface Pictures {
  /** Decodes the whole image, to tell whether a model could. It alone does not fail if not. */
  ImageInfo inspect(Image image);

  /** A JPEG of the upright image with a labelled box around each detection. */
  Image draw(Image image, List<Detection> detections);

  /** A JPEG of the upright image, shrunk if need be so that no side exceeds {@code pixels}. */
  Image thumbnail(Image image, int pixels);
}
