package io.infergate.models.image;

import java.awt.image.Raster;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.imageio.ImageReadParam;
import javax.imageio.ImageReader;

/**
 * Makes ImageIO's libjpeg give Pillow's pixels: no colour profile, CMYK read, and no guessing at
 * missing data.
 */
final class Jpeg {
  private static final int MARKER = 0xFF;
  private static final int START_OF_SCAN = 0xDA;
  private static final int PROFILE = 0xE2;
  private static final int ADOBE = 0xEE;
  private static final int PROGRESSIVE_FRAME = 0xC2;
  private static final List<Integer> FRAME_HEADERS = List.of(0xC0, 0xC1, PROGRESSIVE_FRAME);
  private static final int ADOBE_YCCK = 2;
  private static final Pattern LOST_DATA =
      Pattern.compile("premature end|bad Huffman code|instead of RST");

  private final byte[] withoutProfile;
  private int components;
  private boolean ycck;
  private boolean progressive;

  /** Walks the segments ahead of the pixels. Whatever is amiss in them is for libjpeg to report. */
  Jpeg(byte[] file) {
    ByteBuffer bytes = ByteBuffer.wrap(file);
    ByteArrayOutputStream kept = new ByteArrayOutputStream();
    int copied = 0;
    int at = 2;
    while (at + 4 <= file.length) {
      int kind = file[at + 1] & 0xFF;
      if ((file[at] & 0xFF) != MARKER || kind == MARKER || kind == 0) {
        // Padding. libjpeg gives only its first warning, and must not spend that on it.
        kept.write(file, copied, at - copied);
        copied = ++at;
        continue;
      }
      int end = at + 2 + bytes.getChar(at + 2);
      if (kind == START_OF_SCAN || end > file.length) {
        break;
      } else if (kind == PROFILE) {
        kept.write(file, copied, at - copied);
        copied = end;
      } else if (kind == ADOBE && at + 15 < end) {
        ycck = file[at + 15] == ADOBE_YCCK;
      } else if (FRAME_HEADERS.contains(kind) && at + 9 < end) {
        components = file[at + 9];
        progressive = kind == PROGRESSIVE_FRAME;
      }
      at = end;
    }
    withoutProfile = copied == 0 ? file : joined(kept.toByteArray(), file, copied);
  }

  boolean isColour() {
    return components == 3;
  }

  byte[] withoutProfile() {
    return withoutProfile;
  }

  /**
   * Reads from a reader whose input is {@link #withoutProfile}. The picture may come out smaller by
   * {@code reduction}, which is 1, 2, 4 or 8.
   */
  Pixels read(ImageReader reader, int reduction) throws IOException {
    Optional<Pixels> reduced =
        reduction > 1 && components == 3
            ? ReducedJpeg.read(withoutProfile, reduction)
            : Optional.empty();
    return reduced.isPresent() ? reduced.get() : readInFull(reader);
  }

  private Pixels readInFull(ImageReader reader) throws IOException {
    // libjpeg only warns of missing data, and fills in grey.
    List<String> warnings = new ArrayList<>();
    reader.addIIOReadWarningListener((source, warning) -> warnings.add(warning));
    Pixels pixels =
        switch (components) {
          case 3 -> readColour(reader);
          case 4 -> fromInks(reader.readRaster(0, null));
          default -> Samples.toPixels(reader.read(0));
        };
    // A lost end marker is harmless alone, but libjpeg gives only its first warning, and a
    // progressive file that ends between two scans gives no other.
    boolean unended = warnings.stream().anyMatch(warning -> warning.contains("Missing EOI"));
    boolean doubtful = progressive || warnings.stream().distinct().count() > 1;
    if ((unended && doubtful) || warnings.stream().anyMatch(LOST_DATA.asPredicate())) {
      throw new IOException("some of its pixels are missing; the file is cut short or damaged");
    }
    return pixels;
  }

  private static byte[] joined(byte[] head, byte[] file, int from) {
    int rest = file.length - from;
    return ByteBuffer.allocate(head.length + rest).put(head).put(file, from, rest).array();
  }

  private static Pixels readColour(ImageReader reader) throws IOException {
    Pixels pixels = new Pixels(reader.getWidth(0), reader.getHeight(0));
    ImageReadParam straightIn = reader.getDefaultReadParam();
    straightIn.setDestination(pixels.asImage());
    reader.read(0, straightIn);
    return pixels;
  }

  /** Photoshop stores each ink inverted, and every other writer followed it. */
  private Pixels fromInks(Raster raster) {
    Pixels pixels = new Pixels(raster.getWidth(), raster.getHeight());
    int[] line = new int[pixels.width() * 4];
    for (int y = 0, at = 0; y < pixels.height(); y++) {
      raster.getPixels(0, y, pixels.width(), 1, line);
      for (int first = 0; first < line.length; first += 4) {
        for (int channel = 0; channel < 3; channel++) {
          int ink = ycck ? fromLumaAndChroma(line, first, channel) : 255 - line[first + channel];
          pixels.rgb()[at++] = (byte) Samples.lightUnder(ink, 255 - line[first + 3]);
        }
      }
    }
    return pixels;
  }

  private static int fromLumaAndChroma(int[] line, int first, int channel) {
    int blue = line[first + 1] - 128;
    int red = line[first + 2] - 128;
    float chroma =
        switch (channel) {
          case 0 -> 1.402f * red;
          case 1 -> -0.34414f * blue - 0.71414f * red;
          default -> 1.772f * blue;
        };
    return Samples.clamp(line[first] + chroma);
  }
}
