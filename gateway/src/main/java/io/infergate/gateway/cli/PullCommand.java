package io.infergate.gateway.cli;

import io.infergate.gateway.Gateway;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "pull",
    description = "Downloads the configured models, for images and offline hosts.")
final class PullCommand implements Runnable {
  @Mixin private ConfigOption config = new ConfigOption();

  @Override
  public void run() {
    try (Gateway gateway = config.gateway().build()) {
      gateway.models().pull();
    }
  }
}
