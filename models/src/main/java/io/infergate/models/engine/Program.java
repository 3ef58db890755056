package io.infergate.models.engine;

import static io.infergate.models.checkpoint.Checkpoint.unusable;

import ai.djl.pytorch.jni.IValue;
import io.infergate.models.checkpoint.Safetensors;
import io.infergate.models.graph.Graph;
import io.infergate.models.graph.NumberType;
import io.infergate.models.graph.Target;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** A network with its weights loaded. Any number of threads may run it, until it is closed. */
public final class Program implements AutoCloseable {
  private final Path file;
  private final Script script;
  private final IValue constants;
  private final Set<NumberType> arithmetic;

  public Program(Graph.Definition definition, Safetensors weights, Target target) {
    this.file = weights.file();
    Graph.Source source = Graph.trace(definition, weights, target);
    this.arithmetic = source.arithmetic();
    this.script = new Script(source.methods());
    try (Call call = new Call(1)) {
      this.constants = call.runAndKeep(script, "prepare", call.own(IValue.from(file.toString())));
    } catch (RuntimeException e) {
      script.close();
      throw unusable("cannot load " + file + ": " + e.getMessage());
    } finally {
      Allocator.releaseFreedMemory();
    }
  }

  public Set<NumberType> arithmetic() {
    return arithmetic;
  }

  /** Runs rows of one shape in one native call, and gives each row's output, flattened. */
  public List<float[]> run(List<Row> rows, int threads) {
    float[] all;
    try (Call call = new Call(threads)) {
      all = call.tensor(call.run(script, "forward", call.batch(rows), constants)).toFloatArray();
    }
    Allocator.releaseIfSwollen();
    for (float value : all) {
      if (!Float.isFinite(value)) {
        throw unusable("the weights in " + file + " give " + value + "; the file may be damaged");
      }
    }
    int size = all.length / rows.size();
    return IntStream.range(0, rows.size())
        .mapToObj(row -> Arrays.copyOfRange(all, row * size, (row + 1) * size))
        .toList();
  }

  @Override
  public void close() {
    constants.close();
    script.close();
    Allocator.releaseFreedMemory();
  }
}
