package io.infergate.gateway.config;

import io.infergate.api.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.slf4j.LoggerFactory;

/** Flags over the environment over a file over the defaults, for the gateway and its functions. */
public final class Configuration implements Settings {
  private static final String SETTINGS = "settings";

  private final Map<String, String> environment;
  private final Set<String> flagKeys;
  private final RecordReader reader;
  private final Config config;
  private final Map<?, ?> sections;
  private final Set<String> sectionsRead = new HashSet<>();

  /** The flags are by key, such as {@code cache.entries}. */
  public Configuration(
      Optional<Path> file, Map<String, String> environment, Map<String, String> flags) {
    this.environment = withoutServiceLink(environment);
    this.flagKeys = flags.keySet();
    this.reader = new RecordReader(flags, this.environment);
    Map<?, ?> given = file.map(Configuration::readFile).orElse(Map.of());
    Map<?, ?> tree = new LinkedHashMap<>(Yamls.overlay(defaultsUnder(given), given));
    this.sections = RecordReader.section(SETTINGS, tree.remove(SETTINGS));
    this.config = reader.read("", tree, Config.class);
  }

  public Config config() {
    return config;
  }

  @Override
  public <T extends Record> T section(String name, Class<T> shape) {
    sectionsRead.add(name);
    return reader.read(SETTINGS + "." + name, sections.get(name), shape);
  }

  /** Once every function has read its section, whatever is left is a typo. */
  public void checkAllRead() {
    for (Object name : sections.keySet()) {
      if (!sectionsRead.contains(String.valueOf(name))) {
        throw new ConfigException(
            "unknown key settings." + name + "; no function reads that section");
      }
    }
    for (String key : flagKeys) {
      if (!reader.knows(RecordReader.variable(key))) {
        throw new ConfigException("unknown key " + key);
      }
    }
    // Not an error: Kubernetes sets INFERGATE_* variables of its own for a Service of that name.
    environment.keySet().stream()
        .filter(name -> name.startsWith(RecordReader.PREFIX) && !reader.knows(name))
        .sorted()
        .forEach(
            name ->
                LoggerFactory.getLogger(Configuration.class)
                    .warn("{} matches no key, and is ignored", name));
  }

  /** A Kubernetes Service named infergate sets this in every pod of its namespace. */
  private static Map<String, String> withoutServiceLink(Map<String, String> environment) {
    Map<String, String> own = new HashMap<>(environment);
    own.computeIfPresent("INFERGATE_PORT", (name, port) -> port.startsWith("tcp://") ? null : port);
    return own;
  }

  /** A default model's revision belongs to its source, so naming another source drops it. */
  private Map<?, ?> defaultsUnder(Map<?, ?> given) {
    Map<?, ?> defaults = readDefaults();
    Map<?, ?> givenModels = RecordReader.section("models", given.get("models"));
    RecordReader.section("models", defaults.get("models"))
        .forEach(
            (name, model) -> {
              String key = "models." + name;
              Object pinned = ((Map<?, ?>) model).get("source");
              Object inFile = RecordReader.section(key, givenModels.get(name)).get("source");
              Object source =
                  reader.override(key + ".source").map(Object.class::cast).orElse(inFile);
              if (source != null && !source.equals(pinned)) {
                ((Map<?, ?>) model).remove("revision");
              }
            });
    return defaults;
  }

  private static Map<?, ?> readDefaults() {
    try (InputStream yaml = Configuration.class.getResourceAsStream("default.yaml")) {
      return Yamls.read(Objects.requireNonNull(yaml), "default.yaml");
    } catch (IOException e) {
      throw new ConfigException("cannot read the default configuration: " + e.getMessage(), e);
    }
  }

  private static Map<?, ?> readFile(Path file) {
    if (!Files.isReadable(file) || Files.isDirectory(file)) {
      throw new ConfigException("there is no readable configuration file " + file);
    }
    try (InputStream yaml = Files.newInputStream(file)) {
      return Yamls.read(yaml, file.toString());
    } catch (IOException e) {
      throw new ConfigException("cannot read " + file + ": " + e.getMessage(), e);
    }
  }
}
