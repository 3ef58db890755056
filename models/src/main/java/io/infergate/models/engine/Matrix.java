package io.infergate.models.engine;

import ai.djl.pytorch.jni.IValue;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Vectors of one length, in blocks off the heap that libtorch multiplies where they lie. */
public final class Matrix {
  private static final int BLOCK_ROWS = 8192;
  private static final String METHOD =
      """
        def products(self: __torch__.M, block: Tensor, vectors: Tensor) -> Tensor:
          return torch.mm(vectors, torch.t(block))
      """;

  private static @Nullable Script script;

  private final int rows;
  private final int columns;
  private final List<ByteBuffer> blocks = new ArrayList<>();

  /** All zeros. It may be read by many threads once it is filled. */
  public Matrix(int rows, int columns) {
    this.rows = rows;
    this.columns = columns;
    for (int start = 0; start < rows; start += BLOCK_ROWS) {
      blocks.add(allocate(Math.min(BLOCK_ROWS, rows - start) * columns));
    }
  }

  public void set(int row, float[] vector) {
    blocks.get(row / BLOCK_ROWS).asFloatBuffer().put(row % BLOCK_ROWS * columns, vector);
  }

  public float[] get(int row) {
    float[] vector = new float[columns];
    blocks.get(row / BLOCK_ROWS).asFloatBuffer().get(row % BLOCK_ROWS * columns, vector);
    return vector;
  }

  /** For each vector, its inner product with each row. */
  public float[][] times(List<float[]> vectors) {
    float[][] products = new float[vectors.size()][rows];
    try (Call call = new Call(1)) {
      ByteBuffer bytes = call.allocate((long) vectors.size() * columns * Float.BYTES);
      vectors.forEach(bytes.asFloatBuffer()::put);
      IValue others = call.matrix(bytes, columns);
      for (int start = 0; start < rows; start += BLOCK_ROWS) {
        ByteBuffer block = blocks.get(start / BLOCK_ROWS);
        IValue shared = call.matrix(block.duplicate().order(block.order()), columns);
        FloatBuffer some =
            FloatBuffer.wrap(
                call.tensor(call.run(script(), "products", shared, others)).toFloatArray());
        for (float[] ofVector : products) {
          some.get(ofVector, start, Math.min(BLOCK_ROWS, rows - start));
        }
      }
    }
    return products;
  }

  private static ByteBuffer allocate(int floats) {
    return ByteBuffer.allocateDirect(floats * Float.BYTES).order(ByteOrder.nativeOrder());
  }

  private static synchronized Script script() {
    if (script == null) {
      script = new Script(METHOD);
    }
    return script;
  }
}
