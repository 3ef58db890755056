package io.infergate.gateway.function;

import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/**
 * The body of a pure function of primitives, which can also run without an object per value.
 *
 * @param kernel takes {@code (long[][] columns, int row)} and gives a {@code long}. Each word is an
 *     integer, 0 or 1 for a boolean, or the bits of a float or double.
 */
public record UnboxedBody(Body.PerRow boxed, MethodHandle kernel) implements Body.PerRow {
  @Override
  public @Nullable Object call(@Nullable Object[] arguments) throws Exception {
    return boxed.call(arguments);
  }
}
