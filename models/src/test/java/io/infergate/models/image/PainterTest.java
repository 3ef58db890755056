package io.infergate.models.image;

import static io.infergate.models.Fixtures.assertFault;
import static io.infergate.models.Fixtures.imageFile;
import static io.infergate.models.Fixtures.photo;
import static org.assertj.core.api.Assertions.assertThat;

import io.infergate.api.Fault;
import io.infergate.api.Image;
import io.infergate.api.model.Detection;
import io.infergate.api.model.ImageInfo;
import java.awt.Color;
import java.awt.image.BufferedImage;
import java.util.Arrays;
import java.util.IntSummaryStatistics;
import java.util.List;
import org.junit.jupiter.api.Test;

class PainterTest {
  private final Painter painter = new Painter();

  @Test
  void drawsABoxWithDarkLettersOnABrightTag() {
    Image grass = photo("grass.jpg");

    BufferedImage drawn =
        open(painter.draw(grass, List.of(new Detection("lawn", 0.5f, 100, 100, 300, 300))));

    assertThat(colourfulness(drawn, 150, 300, 100, 1).getMin())
        .as("the box's edge")
        .isGreaterThan(30);
    assertThat(colourfulness(drawn, 150, 150, 100, 100).getMax())
        .as("the grey inside")
        .isLessThan(5);
    IntSummaryStatistics tag =
        Arrays.stream(drawn.getRGB(102, 87, 50, 12, null, 0, 50))
            .map(PainterTest::brightest)
            .summaryStatistics();
    assertThat(tag.getMin()).isLessThan(110);
    assertThat(tag.getAverage()).isGreaterThan(170);
  }

  @Test
  void inspectionGivesTheUprightSizeOrTheFault() {
    byte[] coffee = photo("coffee.jpg").bytes();

    assertThat(painter.inspect(imageFile("exif-6.jpg")))
        .isEqualTo(new ImageInfo("JPEG", 18, 27, null));
    ImageInfo cut = painter.inspect(Image.of(Arrays.copyOf(coffee, coffee.length / 2)));
    assertThat(cut.format()).isEqualTo("JPEG");
    assertThat(cut.error()).startsWith("cannot decode the JPEG image");
    assertThat(painter.inspect(Image.of(new byte[0])))
        .isEqualTo(new ImageInfo(null, null, null, "cannot decode the image: it is empty"));
  }

  @Test
  void aThumbnailIsUprightAndNeverEnlarged() {
    assertThat(size(painter.thumbnail(photo("coffee.jpg"), 60))).containsExactly(60, 40);
    assertThat(size(painter.thumbnail(imageFile("exif-6.jpg"), 60))).containsExactly(18, 27);
    assertFault(Fault.BAD_INPUT, () -> painter.thumbnail(photo("coffee.jpg"), 0))
        .contains("at least 1");
  }

  private static IntSummaryStatistics colourfulness(
      BufferedImage image, int x, int y, int width, int height) {
    return Arrays.stream(image.getRGB(x, y, width, height, null, 0, width))
        .map(rgb -> brightest(rgb) + brightest(~rgb) - 255)
        .summaryStatistics();
  }

  private static int brightest(int rgb) {
    Color colour = new Color(rgb);
    return Math.max(colour.getRed(), Math.max(colour.getGreen(), colour.getBlue()));
  }

  private static List<Integer> size(Image image) {
    return List.of(open(image).getWidth(), open(image).getHeight());
  }

  private static BufferedImage open(Image image) {
    assertThat(Format.of(image.bytes())).isEqualTo(Format.JPEG);
    return DecoderTest.decode(image.bytes()).asImage();
  }
}
