package io.infergate.models.image;

import static java.util.Objects.requireNonNull;

import java.awt.Shape;
import java.awt.geom.AffineTransform;
import java.awt.geom.Path2D;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.apache.fontbox.ttf.GlyphData;
import org.apache.fontbox.ttf.TTFParser;
import org.apache.fontbox.ttf.TrueTypeFont;
import org.jspecify.annotations.Nullable;

/**
 * Text as outlines from a bundled font. Java 2D's own text needs fontconfig, which servers lack.
 */
final class Lettering {
  private static final String FONT = "/com/formdev/flatlaf/fonts/roboto/Roboto-Medium.ttf";

  private static @Nullable TrueTypeFont font;

  private Lettering() {}

  /** The text at this size in pixels, with its baseline starting at the origin. */
  static synchronized Shape outline(String text, double size) {
    try {
      if (font == null) {
        try (InputStream file = requireNonNull(Lettering.class.getResourceAsStream(FONT))) {
          font = new TTFParser().parseEmbedded(file);
        }
      }
      Path2D outline = new Path2D.Float();
      double scale = size / font.getUnitsPerEm();
      AffineTransform pen = AffineTransform.getScaleInstance(scale, -scale);
      for (int character : text.codePoints().toArray()) {
        int id = font.getUnicodeCmapLookup().getGlyphId(character);
        GlyphData glyph = font.getGlyph().getGlyph(id);
        if (glyph != null) {
          outline.append(glyph.getPath().getPathIterator(pen), false);
        }
        pen.translate(font.getAdvanceWidth(id), 0);
      }
      return outline;
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read the bundled font", e);
    }
  }
}
