package io.infergate.models.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import io.infergate.models.image.Size;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImageProcessorTest {
  @ParameterizedTest
  @CsvSource({
    "640, 480, 1066, 800",
    "480, 640, 800, 1066",
    "1, 1, 800, 800",
    "640, 360, 1333, 750",
    "2000, 100, 1333, 67",
    "1334, 667, 1333, 666",
    "10000, 1, 1333, 1"
  })
  void fitsBothEdges(int width, int height, int newWidth, int newHeight) {
    assertThat(ImageProcessor.fit(new Size(width, height), 800, 1333))
        .isEqualTo(new Size(newWidth, newHeight));
  }
}
