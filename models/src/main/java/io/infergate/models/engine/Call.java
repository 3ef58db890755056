package io.infergate.models.engine;

import ai.djl.engine.EngineException;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.pytorch.engine.PtNDManager;
import ai.djl.pytorch.jni.IValue;
import ai.djl.pytorch.jni.IValueUtils;
import com.sun.jna.Memory;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** One call into libtorch. It owns the native memory involved, which the collector cannot see. */
final class Call implements AutoCloseable {
  private final PtNDManager tensors = (PtNDManager) Torch.start().newBaseManager(Torch.DEVICE);
  private final Deque<Runnable> cleanups = new ArrayDeque<>();

  Call(int threads) {
    Torch.useThreads(threads);
  }

  /** Rows that {@link Row#canJoin} each other, as one tensor. */
  IValue batch(List<Row> rows) {
    Row first = rows.get(0);
    ByteBuffer buffer = allocate(rows.stream().mapToLong(row -> row.bytes().length).sum());
    rows.forEach(row -> buffer.put(row.bytes()));
    Shape shape =
        first.type() == Row.Type.PACKED
            ? new Shape(Row.length(rows), first.shape().get(1))
            : new Shape(rows.size()).add(first.shape().stream().mapToLong(n -> n).toArray());
    DataType type =
        switch (first.type()) {
          case BYTE -> DataType.UINT8;
          case LONG, PACKED -> DataType.INT64;
        };
    return own(IValue.from(tensors.create(buffer.rewind(), shape, type)));
  }

  /** The floats of a direct buffer, without a copy. */
  IValue matrix(ByteBuffer floats, int columns) {
    Shape shape = new Shape(floats.capacity() / Float.BYTES / columns, columns);
    return own(IValue.from(tensors.create(floats, shape, DataType.FLOAT32)));
  }

  IValue text(String text) {
    return own(IValue.from(text));
  }

  ByteBuffer allocate(long bytes) {
    Memory memory = new Memory(bytes);
    cleanups.push(memory::close);
    return memory.getByteBuffer(0, bytes);
  }

  IValue own(IValue value) {
    cleanups.push(value::close);
    return value;
  }

  IValue run(Script script, String method, IValue... arguments) {
    return own(runAndKeep(script, method, arguments));
  }

  /** The result outlives this call, and the caller closes it. */
  IValue runAndKeep(Script script, String method, IValue... arguments) {
    try {
      return IValueUtils.runMethod(script.block(), method, arguments);
    } catch (EngineException e) {
      throw new EngineException(reason(String.valueOf(e.getMessage())), e);
    }
  }

  /** The one line after the traceback through generated code, and before CUDA's general advice. */
  static String reason(String message) {
    String text = message.strip();
    int start = text.lastIndexOf("\nRuntimeError: ");
    int lineStart = 1 + (start < 0 ? text.lastIndexOf('\n') : start);
    return text.substring(lineStart).lines().findFirst().orElse("");
  }

  NDArray tensor(IValue value) {
    return value.toTensor(tensors);
  }

  @Override
  public void close() {
    tensors.close();
    cleanups.forEach(Runnable::run);
  }
}
