package io.infergate.models.architecture;

import static io.infergate.models.checkpoint.Checkpoint.unusable;

import io.infergate.api.Embedding;
import io.infergate.api.Image;
import io.infergate.models.image.Scale;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A user's TorchScript file. docs/own-models.md gives the tensors that each task expects. */
public abstract class Traced implements Architecture {
  private static final int PROPOSAL = 6;

  private final Path file;
  final TracedSpec spec;

  private Traced(Path file, TracedSpec spec) {
    this.file = file;
    this.spec = spec;
  }

  public static Architecture of(Path file, TracedSpec spec) {
    if (!Files.isRegularFile(file)) {
      throw unusable("there is no file " + file + "; TorchScript is code, and is never downloaded");
    }
    return switch (spec.task()) {
      case DETECTOR -> new TracedDetector(file, spec);
      case CLASSIFIER -> new TracedClassifier(file, spec);
      case EMBEDDER -> new TracedEmbedder(file, spec);
    };
  }

  @Override
  public List<String> files() {
    return List.of();
  }

  public List<String> labels() {
    return spec.labels();
  }

  /** One image at a time, since tracing may have fixed the size of the batch. */
  final <O> Network<Image, O> network(Scale scale, ImageProcessor.Reader<O> reader) {
    ImageProcessor processor = ImageProcessor.of(spec, scale);
    return new Network<>(
        image -> processor.prepare(image, reader),
        (weights, pixels) -> processor.normalize(pixels),
        1,
        file);
  }

  final void expect(boolean condition, float[] output, String wanted) {
    if (!condition) {
      throw unusable(
          "%s gave %s numbers for an image, which are not %s"
              .formatted(file, output.length, wanted));
    }
  }

  private static final class TracedDetector extends Traced implements Detecting {
    TracedDetector(Path file, TracedSpec spec) {
      super(file, spec);
    }

    @Override
    public Network<Image, Candidates> objects(Scale scale) {
      return network(
          scale,
          (output, size) -> {
            expect(output.length % PROPOSAL == 0, output, "rows of " + PROPOSAL);
            for (int at = 1; at < output.length; at += PROPOSAL) {
              boolean isIndex =
                  output[at] % 1 == 0 && output[at] >= 0 && output[at] < labels().size();
              expect(isIndex, output, "rows whose second number is the index of a label");
            }
            return Candidates.of(output, labels(), size);
          });
    }
  }

  private static final class TracedClassifier extends Traced implements ClassifyingImages {
    TracedClassifier(Path file, TracedSpec spec) {
      super(file, spec);
    }

    @Override
    public Network<Image, float[]> probabilities(Scale scale) {
      return network(
          scale,
          (output, size) -> {
            boolean fits = output.length == labels().size();
            for (float score : output) {
              fits &= score >= 0 && score <= 1;
            }
            expect(fits, output, "the probabilities of its " + labels().size() + " labels");
            return output;
          });
    }
  }

  private static final class TracedEmbedder extends Traced implements EmbeddingImages {
    TracedEmbedder(Path file, TracedSpec spec) {
      super(file, spec);
    }

    @Override
    public int dimensions() {
      return spec.dimensions();
    }

    @Override
    public Network<Image, Embedding> images(Scale scale) {
      return network(
          scale,
          (output, size) -> {
            expect(output.length == dimensions(), output, "its " + dimensions() + " dimensions");
            Embedding raw = Embedding.of(output);
            float length = Math.max((float) Math.sqrt(raw.dot(raw)), Float.MIN_NORMAL);
            for (int i = 0; i < output.length; i++) {
              output[i] /= length;
            }
            return Embedding.of(output);
          });
    }
  }
}
