package io.infergate.gateway.function;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A function's code, over canonical values. It gets as many arguments as the call gave, and answers
 * at once or with a {@code CompletionStage}.
 */
public sealed interface Body {
  /** Answers one row. It may keep the array only until it returns. */
  @FunctionalInterface
  non-sealed interface PerRow extends Body {
    @Nullable Object call(@Nullable Object[] arguments) throws Exception;
  }

  /**
   * Answers with a {@code List} of one result per row, where a {@code UdfException} stands for a
   * row that failed.
   */
  @FunctionalInterface
  non-sealed interface PerBatch extends Body {
    @Nullable Object call(List<List<@Nullable Object>> columns, int rows) throws Exception;
  }
}
