package io.infergate.models.checkpoint;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A model's files in transformers' layout. Those on a hub are downloaded when first asked for. */
public final class Checkpoint {
  public static final String CONFIG = "config.json";
  public static final String WEIGHTS = "model.safetensors";

  private static final String SHARDS = WEIGHTS + ".index.json";
  // Names can come from a checkpoint's own files, and must not lead out of its folder.
  private static final Pattern FILE_NAME = Pattern.compile("\\w[\\w.-]*(/\\w[\\w.-]*)*");
  private static final Pattern HUB_NAME = Pattern.compile("(\\w[\\w.-]*/)?\\w[\\w.-]*");

  private final Function<String, Path> files;
  private final String absence;

  private Checkpoint(Function<String, Path> files, String absence) {
    this.absence = absence;
    this.files = files;
  }

  /** The folder {@code source} if there is one, or else the hub's model of that name. */
  public static Checkpoint open(
      String source, @Nullable String revision, Map<String, String> environment) {
    Path folder = Path.of(source);
    if (Files.isDirectory(folder)) {
      return new Checkpoint(folder::resolve, "");
    }
    if (!HUB_NAME.matcher(source).matches()) {
      throw unusable("there is no folder " + source + ", and that is no hub name either");
    }
    HubSettings settings = HubSettings.from(environment);
    return new Checkpoint(
        new Snapshot(settings, source, revision == null ? "main" : revision)::file,
        " (the hub answered 404)");
  }

  /** The failure for a checkpoint that is missing, damaged or unsupported. */
  public static UdfException unusable(String reason) {
    return new UdfException(Fault.MODEL_UNAVAILABLE, reason);
  }

  public Path file(String name) {
    Path file = locate(name);
    if (!Files.isRegularFile(file)) {
      throw unusable(file + " is missing" + absence);
    }
    return file;
  }

  /** Whether there is such a file. One on a hub is downloaded. */
  public boolean has(String name) {
    return Files.isRegularFile(locate(name));
  }

  /** With no options at all if the file is absent. */
  public Config optionalConfig(String name) {
    return has(name) ? config(name) : Config.empty(locate(name));
  }

  public Config config(String name) {
    return Config.read(file(name));
  }

  public Safetensors weights() {
    List<Path> shards = weightFiles();
    return new Safetensors(file(has(WEIGHTS) ? WEIGHTS : SHARDS), shards);
  }

  public List<Path> weightFiles() {
    if (has(WEIGHTS)) {
      return List.of(file(WEIGHTS));
    }
    if (!has(SHARDS)) {
      throw unusable(
          locate(WEIGHTS) + " is missing" + absence + "; weights in other formats are not loaded");
    }
    List<Config> shards = config(SHARDS).section("weight_map").items();
    return shards.stream().map(Config::asText).distinct().map(this::file).toList();
  }

  private Path locate(String name) {
    if (!FILE_NAME.matcher(name).matches()) {
      throw unusable("it refers to '" + name + "', which is no file of its own");
    }
    return files.apply(name);
  }
}
