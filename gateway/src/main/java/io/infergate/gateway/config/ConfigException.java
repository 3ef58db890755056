package io.infergate.gateway.config;

import org.jspecify.annotations.Nullable;

/** A mistake in the configuration. It stops start-up. */
public final class ConfigException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public ConfigException(String message) {
    super(message);
  }

  public ConfigException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
