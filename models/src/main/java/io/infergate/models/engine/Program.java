package io.infergate.models.engine;

import static io.infergate.models.checkpoint.Checkpoint.unusable;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.types.DataType;
import ai.djl.pytorch.jni.IValue;
import io.infergate.models.checkpoint.Safetensors;
import io.infergate.models.graph.Graph;
import io.infergate.models.graph.NumberType;
import io.infergate.models.graph.Target;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A network with its weights loaded. Any number of threads may run it, until it is closed. */
public final class Program implements AutoCloseable {
  private final Path file;
  private final Script script;
  private final IValue constants;
  private final Set<NumberType> arithmetic;
  private final @Nullable Script traced;

  public Program(Graph.Definition definition, Safetensors weights, Target target) {
    this(definition, weights, target, null);
  }

  private Program(
      Graph.Definition definition, Safetensors weights, Target target, @Nullable Script traced) {
    this.file = weights.title();
    this.traced = traced;
    Graph.Source source = Graph.trace(definition, weights, target);
    this.arithmetic = source.arithmetic();
    this.script = new Script(source.methods());
    try (Call call = new Call(1)) {
      IValue[] files =
          weights.files().stream()
              .map(each -> call.own(IValue.from(each.toString())))
              .toArray(IValue[]::new);
      this.constants = call.runAndKeep(script, "prepare", files);
    } catch (RuntimeException e) {
      script.close();
      throw unusable("cannot load " + file + ": " + e.getMessage());
    } finally {
      Allocator.releaseFreedMemory();
    }
  }

  /** A TorchScript file, fed by layers without weights. */
  public static Program traced(Graph.Definition feed, Path file) {
    return new Program(feed, new Safetensors(file, List.of()), Target.PLAIN, new Script(file));
  }

  public Set<NumberType> arithmetic() {
    return arithmetic;
  }

  /** Runs a batch in one native call, and gives each row's output, flattened. */
  public List<float[]> run(List<Row> rows, int threads) {
    float[] all;
    boolean isPerToken;
    try (Call call = new Call(threads)) {
      IValue output = call.run(script, "forward", call.batch(rows), constants);
      output = traced == null ? output : call.run(traced, "forward", output);
      if (!output.isTensor()) {
        throw unusable(file + " must return one tensor");
      }
      NDArray tensor = call.tensor(output).toType(DataType.FLOAT32, false);
      isPerToken = rows.get(0).type() == Row.Type.PACKED && tensor.size(0) > rows.size();
      all = tensor.toFloatArray();
    }
    Allocator.releaseIfSwollen();
    for (float value : all) {
      if (!Float.isFinite(value)) {
        throw unusable("the weights in " + file + " give " + value + "; the file may be damaged");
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

  @Override
  public void close() {
    constants.close();
    script.close();
    if (traced != null) {
      traced.close();
    }
    Allocator.releaseFreedMemory();
  }
}
