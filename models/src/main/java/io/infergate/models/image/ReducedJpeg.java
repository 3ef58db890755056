package io.infergate.models.image;

import static org.bytedeco.leptonica.global.leptonica.L_SEVERITY_NONE;
import static org.bytedeco.leptonica.global.leptonica.pixDestroy;
import static org.bytedeco.leptonica.global.leptonica.pixReadMemJpeg;
import static org.bytedeco.leptonica.global.leptonica.setMsgSeverity;

import java.util.Optional;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.leptonica.PIX;

/**
 * Decodes a colour JPEG straight to a fraction of its size. ImageIO cannot, so this uses the
 * libjpeg-turbo inside Leptonica.
 */
final class ReducedJpeg {
  static {
    setMsgSeverity(L_SEVERITY_NONE);
  }

  private ReducedJpeg() {}

  /** Empty if libjpeg has any complaint: the full decoder then judges the file. */
  static Optional<Pixels> read(byte[] file, int reduction) {
    int[] warnings = {0};
    PIX picture = pixReadMemJpeg(file, file.length, 0, reduction, warnings, 0);
    if (picture == null) {
      return Optional.empty();
    }
    try {
      return warnings[0] == 0 && picture.d() == Integer.SIZE
          ? Optional.of(toPixels(picture))
          : Optional.empty();
    } finally {
      pixDestroy(picture);
    }
  }

  /** Leptonica keeps each pixel in an int, with red at the top. */
  private static Pixels toPixels(PIX picture) {
    Pixels pixels = new Pixels(picture.w(), picture.h());
    byte[] rgb = pixels.rgb();
    int[] line = new int[pixels.width()];
    IntPointer data = picture.data();
    for (int y = 0, at = 0; y < pixels.height(); y++) {
      data.position((long) y * line.length).get(line);
      for (int pixel : line) {
        rgb[at++] = (byte) (pixel >> 24);
        rgb[at++] = (byte) (pixel >> 16);
        rgb[at++] = (byte) (pixel >> 8);
      }
    }
    return pixels;
  }
}
