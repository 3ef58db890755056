package io.infergate.models.architecture;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.models.engine.Resampler;
import io.infergate.models.engine.Row;
import io.infergate.models.image.Size;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How an image gets the size that a network takes.
 *
 * @param sizing from the upright image's size to the one it is resized to
 * @param crop the size of the middle that is then kept; all of it if null
 */
record Framing(UnaryOperator<Size> sizing, @Nullable Size crop) {
  // A thinner strip would be enlarged to hundreds of megabytes, only to be cropped.
  private static final int GREATEST_ASPECT = 200;

  static Framing stretch(Size fixed) {
    return new Framing(original -> fixed, null);
  }

  static Framing within(int shortest, int longest) {
    return new Framing(original -> ImageProcessor.fit(original, shortest, longest), null);
  }

  static Framing crop(int shortest, Size crop) {
    return new Framing(original -> withShortest(original, shortest), crop);
  }

  Row apply(Row pixels, Size original, Resampler resampler) {
    Size size = sizing.apply(original);
    if (crop == null) {
      return resampler.resize(pixels, size.width(), size.height());
    }
    if (Math.max(size.width(), size.height())
        > GREATEST_ASPECT * Math.min(size.width(), size.height())) {
      throw new UdfException(
          Fault.BAD_INPUT,
          "the image is %s x %s, and this model takes none more than %s times as long as wide"
              .formatted(original.width(), original.height(), GREATEST_ASPECT));
    }
    byte[] whole = resampler.resize(pixels, size.width(), size.height()).bytes();
    int line = 3 * crop.width();
    int left = (size.width() - crop.width()) / 2;
    int top = (size.height() - crop.height()) / 2;
    byte[] middle = new byte[line * crop.height()];
    for (int y = 0; y < crop.height(); y++) {
      System.arraycopy(whole, 3 * ((top + y) * size.width() + left), middle, y * line, line);
    }
    return Row.ofPixels(crop.width(), crop.height(), middle);
  }

  private static Size withShortest(Size original, int shortest) {
    double shorter = Math.min(original.width(), original.height());
    return new Size(
        (int) ((double) shortest * original.width() / shorter),
        (int) ((double) shortest * original.height() / shorter));
  }
}
