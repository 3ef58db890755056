package io.infergate.models.image;

import java.awt.Transparency;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.DataBufferByte;
import java.awt.image.Raster;

/** A picture as red, green and blue bytes, line by line from the top. */
@SuppressWarnings("ArrayRecordComponent") // Pixels are handed on, never compared.
public record Pixels(int width, int height, byte[] rgb) {
  // Columns copied together, so that a quarter turn reads whole cache lines.
  private static final int BAND = 64;

  Pixels(int width, int height) {
    this(width, height, new byte[width * height * 3]);
  }

  /** A view for Java 2D and ImageIO, on the same bytes. */
  BufferedImage asImage() {
    ColorSpace space = ColorSpace.getInstance(ColorSpace.CS_sRGB);
    DataBuffer bytes = new DataBufferByte(rgb, rgb.length);
    return new BufferedImage(
        new ComponentColorModel(space, false, false, Transparency.OPAQUE, DataBuffer.TYPE_BYTE),
        Raster.createInterleavedRaster(
            bytes, width, height, width * 3, 3, new int[] {0, 1, 2}, null),
        false,
        null);
  }

  static boolean swapsSides(int orientation) {
    return orientation >= 5 && orientation <= 8;
  }

  /** Turned and mirrored as an EXIF orientation says. */
  Pixels upright(int orientation) {
    int right = width - 1;
    int bottom = (height - 1) * width;
    return switch (orientation) {
      case 2 -> walk(width, height, right, -1, width);
      case 3 -> walk(width, height, bottom + right, -1, -width);
      case 4 -> walk(width, height, bottom, 1, -width);
      case 5 -> walk(height, width, 0, width, 1);
      case 6 -> walk(height, width, bottom, -width, 1);
      case 7 -> walk(height, width, bottom + right, -width, -1);
      case 8 -> walk(height, width, right, width, -1);
      default -> this;
    };
  }

  /**
   * The picture whose pixel (x, y) is this one's pixel number {@code start + x * across + y *
   * down}.
   */
  private Pixels walk(int columns, int lines, int start, int across, int down) {
    Pixels result = new Pixels(columns, lines);
    for (int left = 0; left < columns; left += BAND) {
      for (int y = 0; y < lines; y++) {
        for (int x = left; x < Math.min(left + BAND, columns); x++) {
          int from = 3 * (start + x * across + y * down);
          int to = 3 * (y * columns + x);
          result.rgb[to] = rgb[from];
          result.rgb[to + 1] = rgb[from + 1];
          result.rgb[to + 2] = rgb[from + 2];
        }
      }
    }
    return result;
  }
}
