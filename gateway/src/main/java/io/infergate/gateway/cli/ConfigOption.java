package io.infergate.gateway.cli;

import io.infergate.gateway.Gateway;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that every command has. */
final class ConfigOption {
  @Option(names = "--config", paramLabel = "FILE", description = "Settings in YAML.")
  private @Nullable Path file;

  Gateway.Builder gateway() {
    return file == null ? Gateway.builder() : Gateway.builder().configFile(file);
  }
}
