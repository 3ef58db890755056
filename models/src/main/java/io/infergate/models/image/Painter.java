package io.infergate.models.image;

import io.infergate.api.Fault;
import io.infergate.api.Image;
import io.infergate.api.UdfException;
import io.infergate.api.model.Detection;
import io.infergate.api.model.ImageInfo;
import io.infergate.api.model.Pictures;
import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.Shape;
import java.awt.geom.AffineTransform;
import java.awt.geom.Rectangle2D;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import javax.imageio.ImageIO;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/** Makes pictures for people to look at. It needs no display, no system font and no libtorch. */
public final class Painter implements Pictures {

  /** A JPEG so narrow that a detector, which keeps its proportions, has little to do. */
  public static Image blankStrip() {
    return jpeg(new Pixels(320, 16).asImage());
  }

  @Override
  public ImageInfo inspect(Image image) {
    String format = null;
    try {
      String name = Format.of(image.bytes()).name();
      format = name;
      return Decoder.decode(image, all -> new ImageInfo(name, all.width(), all.height(), null));
    } catch (UdfException e) {
      if (!e.fault().isOfRow() && e.fault() != Fault.UNREACHABLE) {
        throw e;
      }
      return new ImageInfo(format, null, null, e.getMessage());
    }
  }

  @Override
  public Image draw(Image image, List<Detection> detections) {
    return Decoder.decode(
        image,
        pixels -> {
          BufferedImage canvas = pixels.asImage();
          Graphics2D graphics = canvas.createGraphics();
          graphics.setRenderingHint(
              RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
          // Backwards, so that the best detection's label ends on top.
          for (int index = detections.size() - 1; index >= 0; index--) {
            draw(graphics, detections.get(index), pixels.width(), pixels.height());
          }
          graphics.dispose();
          return jpeg(canvas);
        });
  }

  @Override
  public Image thumbnail(Image image, int pixels) {
    if (pixels < 1) {
      throw new UdfException(Fault.BAD_INPUT, "a thumbnail needs at least 1 pixel, not " + pixels);
    }
    return Decoder.decode(image, full -> jpeg(shrink(full.asImage(), pixels)));
  }

  private static void draw(Graphics2D graphics, Detection detection, int width, int height) {
    float textSize = Math.max(11, Math.max(width, height) / 40f);
    float margin = textSize / 4;
    Rectangle2D box = new Rectangle2D.Float();
    box.setFrameFromDiagonal(
        detection.xMin(), detection.yMin(), detection.xMax(), detection.yMax());
    box = box.createIntersection(new Rectangle2D.Float(0, 0, width - 1, height - 1));
    String label =
        String.format(Locale.ROOT, "%s %.2f", detection.objectName(), detection.confidenceScore());
    Shape text = Lettering.outline(label, textSize);
    double tagWidth = text.getBounds2D().getMaxX() + 2 * margin;
    double tagHeight = textSize + margin;
    double left = Math.max(0, Math.min(box.getX(), width - tagWidth));
    double top = Math.max(0, box.getY() - tagHeight);

    float hue = new SplittableRandom(detection.objectName().hashCode()).nextFloat();
    graphics.setColor(Color.getHSBColor(hue, 0.6f, 1));
    graphics.setStroke(new BasicStroke(textSize / 6));
    graphics.draw(box);
    graphics.fill(new Rectangle2D.Double(left, top, tagWidth, tagHeight));
    graphics.setColor(Color.BLACK);
    AffineTransform place =
        AffineTransform.getTranslateInstance(left + margin, top + tagHeight - 1.2 * margin);
    graphics.fill(place.createTransformedShape(text));
  }

  /** By at most half at each step, since bilinear sampling skips pixels beyond that. */
  private static BufferedImage shrink(BufferedImage full, int side) {
    int longest = Math.max(full.getWidth(), full.getHeight());
    BufferedImage image = full;
    for (int size = longest; size > side; ) {
      size = Math.max(side, size / 2);
      int width = Math.max(1, Math.round((float) full.getWidth() / longest * size));
      int height = Math.max(1, Math.round((float) full.getHeight() / longest * size));
      BufferedImage smaller = new BufferedImage(width, height, BufferedImage.TYPE_3BYTE_BGR);
      Graphics2D graphics = smaller.createGraphics();
      graphics.setRenderingHint(
          RenderingHints.KEY_INTERPOLATION, RenderingHints.VALUE_INTERPOLATION_BILINEAR);
      graphics.drawImage(image, 0, 0, width, height, null);
      graphics.dispose();
      image = smaller;
    }
    return image;
  }

  private static Image jpeg(BufferedImage image) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ImageOutputStream out = new MemoryCacheImageOutputStream(bytes)) {
      ImageIO.write(image, "jpeg", out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Image.of(bytes.toByteArray());
  }
}
