package io.infergate.builtin;

import io.infergate.api.Image;
import io.infergate.api.Udf;
import io.infergate.api.model.ImageInfo;
import io.infergate.api.model.Models;
import io.infergate.api.model.Pictures;

/** Functions of images that need no model. */
public final class ImageFunctions {
  private final Pictures pictures;

  public ImageFunctions(Models models) {
    this.pictures = models.pictures();
  }

  @Udf(description = "The image's format and upright size, or why it cannot be decoded")
  public ImageInfo imageInfo(Image image) {
    return pictures.inspect(image);
  }
}
