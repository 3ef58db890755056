package io.infergate.api;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An immutable vector of floats. See {@link Dimensions} for its SQL type. */
public final class Embedding {
  private final float[] values;

  private Embedding(float[] values) {
    this.values = values;
  }

  /** An embedding with a copy of these values. */
  public static Embedding of(float... values) {
    return new Embedding(values.clone());
  }

  public int dimensions() {
    return values.length;
  }

  public float get(int index) {
    return values[index];
  }

  public float[] toArray() {
    return values.clone();
  }

  /** The inner product, which for unit vectors is the cosine. */
  public float dot(Embedding other) {
    float[] a = values;
    float[] b = other.values;
    if (a.length != b.length) {
      throw new UdfException(
          Fault.BAD_INPUT, "embeddings differ in length: " + a.length + " and " + b.length);
    }
    // The JIT may not reorder a float sum, so four independent ones keep the CPU busy.
    float sum0 = 0;
    float sum1 = 0;
    float sum2 = 0;
    float sum3 = 0;
    int i = 0;
    for (; i + 3 < a.length; i += 4) {
      sum0 += a[i] * b[i];
      sum1 += a[i + 1] * b[i + 1];
      sum2 += a[i + 2] * b[i + 2];
      sum3 += a[i + 3] * b[i + 3];
    }
    for (; i < a.length; i++) {
      sum0 += a[i] * b[i];
    }
    return (sum0 + sum1) + (sum2 + sum3);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Embedding embedding && Arrays.equals(values, embedding.values);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(values);
  }

  @Override
  public String toString() {
    return Arrays.toString(values);
  }
}
