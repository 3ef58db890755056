package io.infergate.models;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.models.architecture.Architecture;
import io.infergate.models.architecture.Network;
import io.infergate.models.architecture.Traced;
import io.infergate.models.architecture.TracedSpec;
import io.infergate.models.cache.Fingerprints;
import io.infergate.models.checkpoint.Checkpoint;
import io.infergate.models.engine.Gpu;
import io.infergate.models.engine.Libtorch;
import io.infergate.models.engine.Program;
import io.infergate.models.engine.Row;
import io.infergate.models.graph.Target;
import io.infergate.models.image.Scale;
import io.infergate.models.schedule.Pipeline;
import io.infergate.models.schedule.Prepared;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.codec.digest.DigestUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Turns one model's configuration into running networks. Its methods block, and name the model when
 * they fail.
 */
final class ModelLoader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ModelLoader.class);

  private final String name;
  private final ModelSpec spec;
  private final Map<String, String> environment;
  private final Hardware hardware;
  private final Lazy<Checkpoint> checkpoint = new Lazy<>(this::open);
  private final Queue<Program> programs = new ConcurrentLinkedQueue<>();

  ModelLoader(String name, ModelSpec spec, Map<String, String> environment, Hardware hardware) {
    this.name = name;
    this.spec = spec;
    this.environment = environment;
    this.hardware = hardware;
  }

  /** Something that the architecture knows, provided that it is fit for the task. */
  <A extends Architecture, T> T ask(Class<A> task, Function<A, T> question) {
    return explained(
        () -> {
          Architecture architecture = architecture();
          if (!task.isInstance(architecture)) {
            String kind = architecture.getClass().getSimpleName();
            String purpose =
                task.getSimpleName().replaceAll("\\B(?=[A-Z])", " ").toLowerCase(Locale.ROOT);
            throw Checkpoint.unusable("its architecture, " + kind + ", is not for " + purpose);
          }
          return question.apply(task.cast(architecture));
        });
  }

  <A extends Architecture, I, O> Pipeline<I, O> load(Part<A, I, O> part) {
    return ask(
        part.task(),
        architecture -> {
          Target target = hardware.target(spec.precision());
          List<String> devices =
              hardware.gpus().isEmpty()
                  ? Program.ON_CPU
                  : hardware.gpus().stream().map(Gpu::device).toList();
          Scale scale = spec.precision() == Precision.FAST ? Scale.REDUCED : Scale.FULL;
          Network<I, O> network = part.network().apply(architecture, scale);
          Path traced = network.traced();
          Program program =
              traced == null
                  ? new Program(network.definition(), checkpoint.get().weights(), target, devices)
                  : Program.traced(network.definition(), traced, devices);
          // What is exact needs no remark, unless more was asked for.
          LOG.atLevel(spec.precision() == Precision.FAST ? Level.INFO : Level.DEBUG)
              .log("Model '{}' computes {} in {}", name, part.name(), program.arithmetic());
          programs.add(program);
          BatchSize batch = BatchSize.of(network, hardware.gpus());
          return new Pipeline<I, O>() {
            @Override
            public int batchRows() {
              return batch.rows();
            }

            @Override
            public int batchTokens() {
              return batch.tokens();
            }

            @Override
            public Prepared<O> prepare(I input) {
              return network.preparation().apply(input);
            }

            @Override
            public List<float[]> run(List<Row> rows, int worker, int threads) {
              return explained(() -> program.run(rows, worker % devices.size(), threads));
            }
          };
        });
  }

  /**
   * Stands for all that decides a result besides the input: code, device, arithmetic and
   * checkpoint.
   */
  String identity(Fingerprints fingerprints) {
    return explained(
        () -> {
          // The Java runtime brings the image decoders.
          List<Object> parts =
              new ArrayList<>(
                  List.of(
                      Runtime.version(),
                      System.getProperty("os.arch"),
                      Libtorch.installed().identity(),
                      hardware.target(spec.precision()),
                      hardware.gpus().stream().map(Gpu::model).distinct().sorted().toList(),
                      spec.precision(),
                      String.valueOf(spec.inputSize()),
                      DigestUtils.sha256Hex(String.valueOf(spec.traced()))));
          parts.add(fingerprints.ofCode());
          try {
            for (Path file : files()) {
              parts.add(fingerprints.of(file));
            }
          } catch (IOException e) {
            throw Checkpoint.unusable("cannot read its files: " + e);
          }
          return parts.toString();
        });
  }

  Checkpoint checkpoint() {
    if (spec.traced() != null) {
      throw Checkpoint.unusable("it is a TorchScript file, not a checkpoint");
    }
    return checkpoint.get();
  }

  Optional<String> lostDevice() {
    return programs.stream().flatMap(program -> program.lostDevice().stream()).findAny();
  }

  void pull() {
    var unused =
        explained(
            () -> {
              List<Path> files = files();
              // Reading the weights' index finds a damaged file.
              return spec.traced() == null ? checkpoint.get().weights().files() : files;
            });
  }

  /** Frees the weights. No network may be running. */
  @Override
  public void close() {
    for (Program program; (program = programs.poll()) != null; ) {
      program.close();
    }
  }

  /** Every file that the model needs, downloaded if need be. */
  private List<Path> files() {
    List<String> names = architecture().files();
    if (spec.traced() != null) {
      return List.of(Path.of(spec.source()));
    }
    List<Path> files = new ArrayList<>(List.of(checkpoint.get().file(Checkpoint.CONFIG)));
    names.forEach(each -> files.add(checkpoint.get().file(each)));
    files.addAll(checkpoint.get().weightFiles());
    return files;
  }

  private Architecture architecture() {
    TracedSpec traced = spec.traced();
    return traced == null
        ? Architecture.of(checkpoint.get(), spec.inputSize())
        : Traced.of(Path.of(spec.source()), traced);
  }

  private Checkpoint open() {
    return Checkpoint.open(spec.source(), spec.revision(), environment);
  }

  private <T> T explained(Supplier<T> work) {
    try {
      return work.get();
    } catch (RuntimeException | LinkageError e) {
      Throwable root = e;
      while (root.getMessage() == null && root.getCause() != null) {
        root = root.getCause();
      }
      String reason = root instanceof UdfException ? root.getMessage() : root.toString();
      String message = "model '%s' (%s) is unavailable: %s".formatted(name, spec.source(), reason);
      throw new UdfException(Fault.MODEL_UNAVAILABLE, message, e);
    }
  }
}
