package io.infergate.models.image;

import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.IndexColorModel;
import java.awt.image.Raster;
import java.io.IOException;

/**
 * Turns a decoder's samples into RGB at face value. Java 2D would convert them between colour
 * spaces, which brightens grey; Pillow does not, and models are trained on what Pillow gives.
 */
final class Samples {
  private static final int FULL = 255;

  private Samples() {}

  static Pixels toPixels(BufferedImage image) throws IOException {
    ColorModel model = image.getColorModel();
    int space = model.getColorSpace().getType();
    if (space != ColorSpace.TYPE_RGB
        && space != ColorSpace.TYPE_GRAY
        && space != ColorSpace.TYPE_CMYK) {
      throw new IOException("its colours are not RGB, grey or CMYK");
    }
    Raster raster = image.getRaster();
    int bands = raster.getNumBands();
    int colours = model.getNumColorComponents();
    boolean floating =
        raster.getTransferType() == DataBuffer.TYPE_FLOAT
            || raster.getTransferType() == DataBuffer.TYPE_DOUBLE;
    float[] scales = new float[bands];
    for (int band = 0; band < bands; band++) {
      int bits = model.getComponentSize(Math.min(band, model.getNumComponents() - 1));
      scales[band] = floating ? FULL : FULL / (float) ((1L << bits) - 1);
    }
    Pixels pixels = new Pixels(image.getWidth(), image.getHeight());
    float[] line = new float[pixels.width() * bands];
    int[] pixel = new int[Math.max(bands, 4)];
    for (int y = 0, at = 0; y < pixels.height(); y++) {
      raster.getPixels(0, y, pixels.width(), 1, line);
      for (int first = 0; first < line.length; first += bands) {
        if (model instanceof IndexColorModel palette) {
          palette.getComponents((int) line[first], pixel, 0);
        } else {
          for (int band = 0; band < bands; band++) {
            pixel[band] = clamp(line[first + band] * scales[band]);
          }
        }
        int alpha = model.hasAlpha() ? pixel[colours] : FULL;
        for (int channel = 0; channel < 3; channel++) {
          int value =
              colours == 4 ? lightUnder(pixel[channel], pixel[3]) : pixel[channel % colours];
          int covered = model.isAlphaPremultiplied() ? value : times(value, alpha);
          pixels.rgb()[at++] = (byte) Math.min(FULL, covered + FULL - alpha);
        }
      }
    }
    return pixels;
  }

  /** The light that one ink and the black ink let through. */
  static int lightUnder(int ink, int black) {
    return times(FULL - ink, FULL - black);
  }

  static int clamp(float value) {
    return Math.max(0, Math.min(FULL, (int) (value + 0.5f)));
  }

  private static int times(int a, int b) {
    return (a * b + FULL / 2) / FULL;
  }
}
