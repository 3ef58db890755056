package io.infergate.gateway.call;

import io.infergate.gateway.function.Form;

/** Hears of all that goes through the call path, on any thread. It must not block. */
public interface CallObserver {
  CallObserver NONE = new CallObserver() {};

  default void opened(Form form) {}

  /** Some rows have their results, or have failed together. */
  default void finished(Form form, int rows, long nanos) {}

  /** A row has failed, whether that ends its call or not. */
  default void rowFailed(Form form) {}
}
