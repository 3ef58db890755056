package io.infergate.models.engine;

import static io.infergate.models.checkpoint.Checkpoint.unusable;

import ai.djl.engine.EngineException;
import ai.djl.ndarray.NDArray;
import ai.djl.pytorch.jni.IValue;
import io.infergate.models.checkpoint.Safetensors;
import io.infergate.models.graph.Graph;
import io.infergate.models.graph.NumberType;
import io.infergate.models.graph.Target;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A network with its weights loaded on each of some devices. Any number of threads may run it,
 * until it is closed.
 *
 * <p>Weights are prepared on the CPU, once, and the program itself moves them and each batch. So
 * the calls are the same on every device.
 */
public final class Program implements AutoCloseable {
  public static final List<String> ON_CPU = List.of("cpu");

  private static final String TRANSFERS =
      """
        def place(self: __torch__.M, constants: List[Tensor], device: str) -> List[Tensor]:
          return [torch.to(each, torch.device(device)) for each in constants]
        def run(self: __torch__.M, input: Tensor, constants: List[Tensor], device: str) -> Tensor:
          return self.forward(torch.to(input, torch.device(device)), constants)
        def fetch(self: __torch__.M, output: Tensor) -> Tensor:
          return torch.to(output, torch.device("cpu"), 6)
        def probe(self: __torch__.M, device: str) -> Tensor:
          return self.fetch(torch.add(torch.ones([1], device=torch.device(device)), 1))
      """;

  private final Path file;
  private final Script script;
  private final Set<NumberType> arithmetic;
  private final List<String> devices;
  // Both have an item for each device, but a checkpoint has no traced file.
  private final List<IValue> constants = new ArrayList<>();
  private final List<Script> traced = new ArrayList<>();
  private volatile @Nullable String lostDevice;

  /** The devices are under PyTorch's names, such as {@code cuda:0}. */
  public Program(
      Graph.Definition definition, Safetensors weights, Target target, List<String> devices) {
    this(Graph.trace(definition, weights, target), weights, devices);
  }

  public Program(Graph.Source source, Safetensors weights, List<String> devices) {
    this.file = weights.title();
    this.devices = devices;
    this.arithmetic = source.arithmetic();
    this.script = new Script(source.methods() + TRANSFERS);
    try (Call call = new Call(1)) {
      IValue[] files =
          weights.files().stream().map(each -> call.text(each.toString())).toArray(IValue[]::new);
      IValue prepared = call.run(script, "prepare", files);
      for (String device : devices) {
        constants.add(call.runAndKeep(script, "place", prepared, call.text(device)));
      }
    } catch (RuntimeException e) {
      close();
      throw unusable("cannot load " + file + ": " + e.getMessage());
    } finally {
      Allocator.releaseFreedMemory();
    }
  }

  /** A TorchScript file, fed by layers without weights. */
  public static Program traced(Graph.Definition feed, Path file, List<String> devices) {
    Program program = new Program(feed, new Safetensors(file, List.of()), Target.PLAIN, devices);
    try {
      devices.forEach(device -> program.traced.add(new Script(file, device)));
      return program;
    } catch (RuntimeException e) {
      program.close();
      throw e;
    }
  }

  /** The TorchScript archive that a program of this source loads. */
  public static byte[] archive(Graph.Source source) throws IOException {
    return Script.archive(source.methods() + TRANSFERS);
  }

  public Set<NumberType> arithmetic() {
    return arithmetic;
  }

  /** Runs a batch on the device of that index, and gives each row's output, flattened. */
  public List<float[]> run(List<Row> rows, int device, int threads) {
    float[] all;
    boolean isPerToken;
    try (Call call = new Call(threads)) {
      IValue name = call.text(devices.get(device));
      IValue output = call.run(script, "run", call.batch(rows), constants.get(device), name);
      output = traced.isEmpty() ? output : call.run(traced.get(device), "forward", output);
      if (!output.isTensor()) {
        throw unusable(file + " must return one tensor");
      }
      NDArray tensor = call.tensor(call.run(script, "fetch", output));
      isPerToken = rows.get(0).type() == Row.Type.PACKED && tensor.size(0) > rows.size();
      all = tensor.toFloatArray();
    } catch (EngineException e) {
      probe(devices.get(device));
      throw e;
    }
    Allocator.releaseIfSwollen();
    for (float value : all) {
      if (!Float.isFinite(value)) {
        String cause =
            arithmetic.contains(NumberType.FP16)
                ? "they may overflow fp16, so give this model `precision: exact`"
                : "the file may be damaged";
        throw unusable("the weights in " + file + " give " + value + "; " + cause);
      }
    }
    int size = all.length / (isPerToken ? Row.length(rows) : rows.size());
    List<float[]> outputs = new ArrayList<>();
    int start = 0;
    for (Row row : rows) {
      int end = start + size * (isPerToken ? row.length() : 1);
      outputs.add(Arrays.copyOfRange(all, start, end));
      start = end;
    }
    return outputs;
  }

  /** A device on which a pass failed, and then the simplest sum did too. */
  public Optional<String> lostDevice() {
    return Optional.ofNullable(lostDevice);
  }

  /** After some errors, CUDA fails every later call of the process. */
  private void probe(String device) {
    try (Call call = new Call(1)) {
      call.run(script, "probe", call.text(device));
    } catch (EngineException e) {
      lostDevice = device;
    }
  }

  @Override
  public void close() {
    constants.forEach(IValue::close);
    script.close();
    traced.forEach(Script::close);
    Allocator.releaseFreedMemory();
  }
}
