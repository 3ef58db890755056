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
 * @param fixed the size of every result, which is cut from the middle if need be; null if it varies
 */
record Framing(UnaryOperator<Size> sizing, @Nullable Size fixed) {
  // A thinner strip would be enlarged to hundreds of megabytes, only to be cropped.
  private static final int GREATEST_ASPECT = 200;

  static Framing stretch(Size fixed) {
    return new Framing(original -> fixed, fixed);
  }

  static Framing within(int shortest, int longest) {
    return new Framing(original -> ImageProcessor.fit(original, shortest, longest), null);
  }

  static Framing crop(int shortest, Size crop) {
    return new Framing(original -> withShortest(original, shortest), crop);
  }

  Row apply(Row pixels, Size original, Resampler resampler) {
    Size size = sizing.apply(original);
    if (fixed == null || fixed.equals(size)) {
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
    int line = 3 * fixed.width();
    int left = (size.width() - fixed.width()) / 2;
    int top = (size.height() - fixed.height()) / 2;
    byte[] middle = new byte[line * fixed.height()];
    for (int y = 0; y < fixed.height(); y++) {
      System.arraycopy(whole, 3 * ((top + y) * size.width() + left), middle, y * line, line);
    }
    return Row.ofPixels(fixed.width(), fixed.height(), middle);
  }

  private static Size withShortest(Size original, int shortest) {
    double shorter = Math.min(original.width(), original.height());
    return new Size(
        (int) ((double) shortest * original.width() / shorter),
        (int) ((double) shortest * original.height() / shorter));
  }
}
