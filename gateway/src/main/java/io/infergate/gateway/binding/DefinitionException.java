package io.infergate.gateway.binding;

import org.jspecify.annotations.Nullable;

/** A mistake in how a function is written or packaged. It stops start-up. */
public final class DefinitionException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  DefinitionException(String message) {
    super(message);
  }

  DefinitionException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
