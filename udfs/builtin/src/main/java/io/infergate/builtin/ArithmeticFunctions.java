package io.infergate.builtin;

import io.infergate.api.Fault;
import io.infergate.api.Udf;
import io.infergate.api.UdfException;

/** Functions that need no model, for checking a connection and measuring its overhead. */
public final class ArithmeticFunctions {
  @Udf(description = "The sum of two integers")
  public int plusInt(int a, int b) {
    long sum = (long) a + b;
    if (sum != (int) sum) {
      throw new UdfException(Fault.BAD_INPUT, "the sum does not fit an INT");
    }
    return (int) sum;
  }
}
