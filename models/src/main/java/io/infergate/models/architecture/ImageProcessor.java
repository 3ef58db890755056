package io.infergate.models.architecture;

import io.infergate.api.Image;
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

/**
 * What {@code preprocessor_config.json} asks for: a resize ahead of the network, and scaling in it.
 */
final class ImageProcessor {
  static final String FILE = "preprocessor_config.json";

  /** What an architecture's processor does where the file is silent. */
  record Defaults(Resampler resampler, List<Double> mean, List<Double> deviation) {}

  /** Reads a network's output, knowing the size of the upright image. */
  interface Reader<O> {
    O read(float[] output, Size original);
  }

  private final UnaryOperator<Size> sizing;
  private final UnaryOperator<Size> decodedSize;
  private final Resampler resampler;
  private final List<Double> scale;
  private final List<Double> shift;

  ImageProcessor(Config config, Defaults defaults, Scale decoding) {
    config.require("do_resize", true);
    config.require("do_center_crop", false);
    config.require("pad_size");
    sizing = sizing(config);
    decodedSize = decoding == Scale.REDUCED ? sizing : UnaryOperator.identity();
    resampler =
        switch (config.text("resample", "")) {
          case "" -> defaults.resampler();
          case "2" -> Resampler.BILINEAR;
          case "3" -> Resampler.BICUBIC;
          default -> throw config.unsupported("resample");
        };
    double factor =
        config.flag("do_rescale", true) ? config.number("rescale_factor", 1 / 255.0) : 1;
    boolean normalizes = config.flag("do_normalize", true);
    List<Double> mean =
        normalizes ? config.numbers("image_mean", defaults.mean()) : Collections.nCopies(3, 0.0);
    List<Double> deviation =
        normalizes
            ? config.numbers("image_std", defaults.deviation())
            : Collections.nCopies(3, 1.0);
    scale = deviation.stream().map(each -> factor / each).toList();
    shift = IntStream.range(0, 3).mapToObj(i -> -mean.get(i) / deviation.get(i)).toList();
  }

  <O> Prepared<O> prepare(Image image, Reader<O> reader) {
    return Decoder.decode(
        image,
        decodedSize,
        (pixels, original) -> {
          Size size = sizing.apply(original);
          Row row = Row.ofPixels(pixels.width(), pixels.height(), pixels.rgb());
          return new Prepared<>(
              resampler.resize(row, size.width(), size.height()),
              output -> reader.read(output, original));
        });
  }

  Tensor normalize(Tensor pixels) {
    return pixels.toImage(scale, shift);
  }

  private static UnaryOperator<Size> sizing(Config config) {
    Config size = config.section("size");
    if (size.has("width") && size.has("height")) {
      Size fixed = new Size(size.integer("width", 0), size.integer("height", 0));
      return original -> fixed;
    }
    // Older files give the two edges as "size" and "max_size".
    int shortest =
        config.isSection("size") ? size.integer("shortest_edge", 0) : config.integer("size", 0);
    int longest = size.integer("longest_edge", config.integer("max_size", 0));
    if (shortest <= 0 || longest <= 0) {
      throw config.unsupported("size");
    }
    return original -> fit(original, shortest, longest);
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
