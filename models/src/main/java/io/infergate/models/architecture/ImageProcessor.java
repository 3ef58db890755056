package io.infergate.models.architecture;

import io.infergate.api.Image;
import io.infergate.models.checkpoint.Checkpoint;
import io.infergate.models.checkpoint.Config;
import io.infergate.models.engine.Resampler;
import io.infergate.models.engine.Row;
import io.infergate.models.graph.Tensor;
import io.infergate.models.image.Decoder;
import io.infergate.models.image.Scale;
import io.infergate.models.image.Size;
import io.infergate.models.schedule.Prepared;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code preprocessor_config.json} asks for: a resize ahead of the network, and scaling in it.
 */
final class ImageProcessor {
  static final String FILE = "preprocessor_config.json";

  /** Reads a network's output, knowing the size of the upright image. */
  interface Reader<O> {
    O read(float[] output, Size original);
  }

  private final Framing framing;
  private final UnaryOperator<Size> decodedSize;
  private final Resampler resampler;
  private final List<Double> scale;
  private final List<Double> shift;

  private ImageProcessor(
      Framing framing,
      Resampler resampler,
      double factor,
      List<Double> mean,
      List<Double> deviation,
      Scale decoding) {
    this.framing = framing;
    this.decodedSize = decoding == Scale.REDUCED ? framing.sizing() : UnaryOperator.identity();
    this.resampler = resampler;
    this.scale = deviation.stream().map(each -> factor / each).toList();
    this.shift = IntStream.range(0, 3).mapToObj(i -> -mean.get(i) / deviation.get(i)).toList();
  }

  static ImageProcessor of(TracedSpec spec, Scale decoding) {
    return new ImageProcessor(
        Framing.stretch(new Size(spec.width(), spec.height())),
        spec.bicubic() ? Resampler.BICUBIC : Resampler.BILINEAR,
        1 / 255.0,
        spec.mean(),
        spec.deviation(),
        decoding);
  }

  static ImageProcessor of(Checkpoint checkpoint, ProcessorKind usual, Scale decoding) {
    return of(checkpoint, usual, decoding, null);
  }

  static ImageProcessor of(
      Checkpoint checkpoint, ProcessorKind usual, Scale decoding, @Nullable Integer inputSize) {
    Config config = checkpoint.config(FILE);
    ProcessorKind kind = ProcessorKind.named(config, usual);
    Resampler resampler =
        switch (config.text("resample", "")) {
          case "" -> kind.resampler;
          case "2" -> Resampler.BILINEAR;
          case "3" -> Resampler.BICUBIC;
          default -> throw config.unsupported("resample");
        };
    double factor =
        config.flag("do_rescale", true) ? config.number("rescale_factor", 1 / 255.0) : 1;
    boolean normalizes = config.flag("do_normalize", true);
    List<Double> mean =
        normalizes ? config.numbers("image_mean", kind.mean()) : Collections.nCopies(3, 0.0);
    List<Double> deviation =
        normalizes ? config.numbers("image_std", kind.deviation()) : Collections.nCopies(3, 1.0);
    return new ImageProcessor(
        kind.framing(config, inputSize), resampler, factor, mean, deviation, decoding);
  }

  <O> Prepared<O> prepare(Image image, Reader<O> reader) {
    return Decoder.decode(
        image,
        decodedSize,
        (pixels, original) -> {
          Row row = Row.ofPixels(pixels.width(), pixels.height(), pixels.rgb());
          return new Prepared<>(
              framing.apply(row, original, resampler), output -> reader.read(output, original));
        });
  }

  /** The side of the squares that it gives, or 0 if it gives other shapes. */
  int side() {
    Size size = framing.fixed();
    return size != null && size.width() == size.height() ? size.width() : 0;
  }

  Tensor normalize(Tensor pixels) {
    return pixels.toImage(scale, shift);
  }

  /** Keeps the aspect ratio, and rounds as transformers does. */
  static Size fit(Size original, int shortest, int longest) {
    double shorter = Math.min(original.width(), original.height());
    double longer = Math.max(original.width(), original.height());
    double edge = longer / shorter * shortest > longest ? longest * shorter / longer : shortest;
    if (Math.rint(edge) == shorter) {
      return original;
    }
    int newShorter = Math.max(1, (int) Math.rint(edge));
    int newLonger = (int) (edge * longer / shorter);
    return original.width() < original.height()
        ? new Size(newShorter, newLonger)
        : new Size(newLonger, newShorter);
  }
}
