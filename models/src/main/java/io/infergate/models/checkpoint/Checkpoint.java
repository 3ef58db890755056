package io.infergate.models.checkpoint;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A model's files in transformers' layout. Those on a hub are downloaded when first asked for. */
public final class Checkpoint {
  public static final String CONFIG = "config.json";
  public static final String WEIGHTS = "model.safetensors";

  private static final Pattern HUB_NAME = Pattern.compile("(\\w[\\w.-]*/)?\\w[\\w.-]*");

  private final Function<String, Path> files;

  private Checkpoint(Function<String, Path> files) {
    this.files = files;
  }

  /** The folder {@code source} if there is one, or else the hub's model of that name. */
  public static Checkpoint open(
      String source, @Nullable String revision, Map<String, String> environment) {
    Path folder = Path.of(source);
    if (Files.isDirectory(folder)) {
      return new Checkpoint(folder::resolve);
    }
    if (!HUB_NAME.matcher(source).matches()) {
      throw unusable("there is no folder " + source + ", and that is no hub name either");
    }
    HubSettings settings = HubSettings.from(environment);
    return new Checkpoint(
        new Snapshot(settings, source, revision == null ? "main" : revision)::file);
  }

  /** The failure for a checkpoint that is missing, damaged or unsupported. */
  public static UdfException unusable(String reason) {
    return new UdfException(Fault.MODEL_UNAVAILABLE, reason);
  }

  public Path file(String name) {
    Path file = files.apply(name);
    if (!Files.isRegularFile(file)) {
      throw unusable(file + " is missing");
    }
    return file;
  }

  public Config config(String name) {
    return Config.read(file(name));
  }

  public Safetensors weights() {
    return Safetensors.read(file(WEIGHTS));
  }
}
