package io.infergate.gateway.cli;

import io.infergate.api.Fault;
import io.infergate.api.Image;
import io.infergate.api.UdfException;
import io.infergate.gateway.Gateway;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "export",
    description = "Writes the programs that a GPU would run, with the CPU's answers to check them.")
final class ExportCommand implements Runnable {
  @Mixin private ConfigOption config = new ConfigOption();

  @Parameters(index = "0", paramLabel = "DIR", description = "Gets a folder for each model.")
  private Path folder = Path.of("");

  @Parameters(index = "1..*", arity = "1..*", paramLabel = "PHOTO", description = "Sample inputs.")
  private List<Path> files = new ArrayList<>();

  @Option(
      names = "--model",
      paramLabel = "NAME",
      description = "A model to write; by default, all but TorchScript files.")
  private List<String> models = new ArrayList<>();

  @Option(
      names = "--random-weights",
      description = "Has the programs draw seeded weights, so that the export is small.")
  private boolean randomWeights;

  @Override
  public void run() {
    try (Gateway gateway = config.gateway().build()) {
      List<Image> photos = new ArrayList<>();
      for (Path file : files) {
        photos.add(Image.of(Files.readAllBytes(file)));
      }
      for (String name : models.isEmpty() ? checkpoints(gateway) : models) {
        gateway.models().export(name, folder.resolve(name), photos, randomWeights);
      }
    } catch (IOException e) {
      throw new UdfException(Fault.BAD_INPUT, "cannot export: " + e, e);
    }
  }

  private static List<String> checkpoints(Gateway gateway) {
    return gateway.config().models().entrySet().stream()
        .filter(model -> model.getValue().torchscript().isEmpty())
        .map(Map.Entry::getKey)
        .toList();
  }
}
