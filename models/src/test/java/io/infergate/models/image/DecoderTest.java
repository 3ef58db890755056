package io.infergate.models.image;

import static io.infergate.api.Fault.BAD_INPUT;
import static io.infergate.models.Fixtures.assertFault;
import static io.infergate.models.Fixtures.imageFile;
import static io.infergate.models.Fixtures.photo;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import io.infergate.api.Image;
import io.infergate.models.Fixtures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class DecoderTest {
  private static final JsonNode PILLOW = Fixtures.reference("images.json");

  static Stream<String> files() {
    return PILLOW.propertyStream().map(Map.Entry::getKey);
  }

  @ParameterizedTest
  @MethodSource("files")
  void givesPillowsPixels(String name) throws IOException {
    JsonNode expected = PILLOW.get(name);
    byte[] rgb = expected.get("rgb").binaryValue();

    Pixels pixels = decode(imageFile(name).bytes());

    assertThat(pixels.width()).isEqualTo(expected.get("width").asInt());
    assertThat(pixels.height()).isEqualTo(expected.get("height").asInt());
    int worst =
        IntStream.range(0, rgb.length)
            .map(i -> Math.abs((rgb[i] & 0xFF) - (pixels.rgb()[i] & 0xFF)))
            .max()
            .orElseThrow();
    assertThat(worst).as("the greatest difference in levels").isZero();
  }

  @Test
  void harmlessExtraBytesChangeNothing() {
    String jpeg = new String(photo("cat.jpg").bytes(), ISO_8859_1);
    String unended = jpeg.substring(0, jpeg.length() - 2);
    byte[] expected = decode(photo("cat.jpg").bytes()).rgb();

    for (String variant :
        new String[] {
          jpeg + "trailer",
          unended + "\0\0\0\0\0\0\0\0\377\331",
          jpeg.replaceFirst("\377\333", "\0\0\377\377\333")
        }) {
      assertThat(decode(variant.getBytes(ISO_8859_1)).rgb()).isEqualTo(expected);
    }
  }

  @Test
  void paddingDoesNotHideMissingPixels() {
    String jpeg = new String(photo("cat.jpg").bytes(), ISO_8859_1);
    String half = jpeg.substring(0, jpeg.length() / 2).replaceFirst("\377\333", "\0\0\0\377\333");

    assertFault(BAD_INPUT, () -> decode((half + "\377\331").getBytes(ISO_8859_1)))
        .contains("pixels are missing");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "colour.jpg",
        "progressive.jpg",
        "grey.jpg",
        "cmyk.jpg",
        "colour.png",
        "colour.bmp",
        "colour.gif",
        "colour.tif",
        "lossless.webp",
        "lossy.webp"
      })
  void aFileCutShortFails(String name) {
    byte[] whole = imageFile(name).bytes();
    // The last bytes of a file are checksums and end markers, not pixels.
    for (int length = 20; length < whole.length - 24; length += 7) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertFault(BAD_INPUT, () -> decode(cut)).startsWith("cannot decode the");
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 8", "4, 2", "6, 1"})
  void aJpegIsReducedOnlyAsFarAsLeavesRoomToResize(int wanted, int reduction) {
    Pixels full = decode(photo("cat.jpg").bytes());
    Size size = new Size(full.width(), full.height());

    Pixels reduced =
        Decoder.decode(
            photo("cat.jpg"),
            upright -> new Size(upright.width() * wanted / 16, upright.height() * wanted / 16),
            (pixels, upright) -> {
              assertThat(upright).isEqualTo(size);
              return pixels;
            });

    assertThat(reduced.width()).isEqualTo((size.width() + reduction - 1) / reduction);
    assertThat(reduced.height()).isEqualTo((size.height() + reduction - 1) / reduction);
    for (int channel = 0; channel < 3; channel++) {
      assertThat(topMean(reduced, channel)).isCloseTo(topMean(full, channel), within(2.0));
    }
  }

  @Test
  void aReducedJpegIsUprightAndFailsIfCutShort() {
    Pixels full = decode(imageFile("exif-6.jpg").bytes());
    Size dot = new Size(1, 1);
    Pixels turned =
        Decoder.decode(
            imageFile("exif-6.jpg"),
            upright -> new Size(upright.width() / 3, upright.height() / 3),
            (pixels, upright) -> {
              assertThat(upright).isEqualTo(new Size(full.width(), full.height()));
              return pixels;
            });
    assertThat(new Size(turned.width(), turned.height()))
        .isEqualTo(new Size((full.width() + 1) / 2, (full.height() + 1) / 2));

    Image cut = Image.of(Arrays.copyOf(photo("cat.jpg").bytes(), 9000));
    assertFault(BAD_INPUT, () -> Decoder.decode(cut, upright -> dot, (pixels, upright) -> pixels))
        .contains("cut short");
  }

  private static double topMean(Pixels pixels, int channel) {
    return IntStream.range(0, pixels.width() * (pixels.height() / 2))
        .map(pixel -> pixels.rgb()[3 * pixel + channel] & 0xFF)
        .average()
        .orElseThrow();
  }

  @Test
  void theSizeIsCheckedBeforeAnyPixelIsRead() {
    byte[] png = imageFile("colour.png").bytes();
    ByteBuffer.wrap(png).putInt(16, 20_000).putInt(20, 20_000);

    assertFault(BAD_INPUT, () -> decode(png)).contains("20000 x 20000 pixels", "limit");
  }

  @ParameterizedTest
  @CsvSource({
    "'', empty",
    "photos/cat.jpg, file name",
    "https://example.org/cat?size=2, URL",
    "'<!DOCTYPE html><title>404</title>', HTML",
    "'<?xml version=\"1.0\"?><svg/>', SVG",
    "'data:image/png;base64,AAAA', base64",
    "....ftypheic....mif1, 'HEIC, which is not supported; convert'",
    "....ftypavif....mif1, 'AVIF, which is not supported; convert'",
    "RIFF....WEBPVP8X....2, animated WebP",
    "BMW is a make of car, text",
    "éèê, not JPEG"
  })
  void saysWhatItGotInstead(String content, String named) {
    assertFault(BAD_INPUT, () -> decode(content.getBytes(ISO_8859_1))).contains(named);
  }

  @Test
  void recognisesAnImageInBase64() {
    assertFault(BAD_INPUT, () -> decode(Base64.getEncoder().encode(photo("cat.jpg").bytes())))
        .contains("base64");
  }

  static Pixels decode(byte[] file) {
    return Decoder.decode(Image.of(file), pixels -> pixels);
  }
}
