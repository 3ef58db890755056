package io.infergate.models.architecture;

import io.infergate.models.checkpoint.Config;
import io.infergate.models.engine.Resampler;
import io.infergate.models.image.Size;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Transformers' image processors. They differ in their defaults, and in how they read a size. */
enum ProcessorKind {
  CLIP(Resampler.BICUBIC),
  CONVNEXT(Resampler.BICUBIC),
  DETR(Resampler.BILINEAR),
  SIGLIP(Resampler.BICUBIC),
  VIT(Resampler.BILINEAR);

  private static final int USUAL_SIDE = 224;
  // From this size on, ConvNeXt's processor stretches an image instead of cropping it.
  private static final int STRETCHED_SIDE = 384;

  final Resampler resampler;

  ProcessorKind(Resampler resampler) {
    this.resampler = resampler;
  }

  /** The one that the file names, or else {@code usual}. A detector's can stand in for no other. */
  static ProcessorKind named(Config config, ProcessorKind usual) {
    String key =
        config.has("image_processor_type") ? "image_processor_type" : "feature_extractor_type";
    String name =
        config
            .text(key, usual.name())
            .replaceFirst("(ImageProcessor(Fast|Pil)?|FeatureExtractor)$", "");
    return Stream.of(values())
        .filter(kind -> kind.name().equalsIgnoreCase(name) && (kind == DETR) == (usual == DETR))
        .findAny()
        .orElseThrow(() -> config.unsupported(key));
  }

  List<Double> mean() {
    return switch (this) {
      case CLIP -> List.of(0.48145466, 0.4578275, 0.40821073);
      case DETR -> List.of(0.485, 0.456, 0.406);
      case CONVNEXT, SIGLIP, VIT -> List.of(0.5, 0.5, 0.5);
    };
  }

  List<Double> deviation() {
    return switch (this) {
      case CLIP -> List.of(0.26862954, 0.26130258, 0.27577711);
      case DETR -> List.of(0.229, 0.224, 0.225);
      case CONVNEXT, SIGLIP, VIT -> List.of(0.5, 0.5, 0.5);
    };
  }

  /** {@code inputSize} stands in for a detector's shorter edge. */
  Framing framing(Config config, @Nullable Integer inputSize) {
    config.require("do_resize", true);
    config.require("do_center_crop", this == CLIP);
    config.require("pad_size");
    if (config.section("size").has("width") && this != CLIP && this != CONVNEXT) {
      Size fixed = rectangle(config, "size");
      double factor =
          inputSize == null ? 1 : (double) inputSize / Math.min(fixed.width(), fixed.height());
      return Framing.stretch(
          new Size(
              (int) Math.rint(fixed.width() * factor), (int) Math.rint(fixed.height() * factor)));
    }
    return switch (this) {
      case SIGLIP, VIT -> Framing.stretch(rectangle(config, "size"));
      case CLIP -> {
        int edge = shortestEdge(config, USUAL_SIDE);
        Size crop = rectangle(config, "crop_size");
        if (Math.max(crop.width(), crop.height()) > edge
            || config.section("size").has("longest_edge")) {
          throw config.unsupported("size");
        }
        yield Framing.crop(edge, crop);
      }
      case CONVNEXT -> {
        int side = shortestEdge(config, STRETCHED_SIDE);
        double kept = config.number("crop_pct", 0.875);
        if (kept <= 0 || kept > 1) {
          throw config.unsupported("crop_pct");
        }
        Size square = new Size(side, side);
        yield side < STRETCHED_SIDE
            ? Framing.crop((int) (side / kept), square)
            : Framing.stretch(square);
      }
      case DETR -> {
        int shortest = shortestEdge(config, 0);
        // Older files give the two edges as "size" and "max_size".
        int longest = config.section("size").integer("longest_edge", config.integer("max_size", 0));
        if (longest <= 0) {
          throw config.unsupported("size");
        }
        int edge = inputSize == null ? shortest : inputSize;
        yield Framing.within(edge, longest * edge / shortest);
      }
    };
  }

  private static int shortestEdge(Config config, int otherwise) {
    int edge =
        config.isSection("size")
            ? config.section("size").integer("shortest_edge", 0)
            : config.integer("size", otherwise);
    if (edge <= 0) {
      throw config.unsupported("size");
    }
    return edge;
  }

  private static Size rectangle(Config config, String key) {
    int side = config.isSection(key) ? 0 : config.integer(key, USUAL_SIDE);
    Config both = config.section(key);
    Size size = new Size(both.integer("width", side), both.integer("height", side));
    if (size.width() <= 0 || size.height() <= 0) {
      throw config.unsupported(key);
    }
    return size;
  }
}
