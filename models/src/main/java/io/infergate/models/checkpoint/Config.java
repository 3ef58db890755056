package io.infergate.models.checkpoint;

import static io.infergate.models.checkpoint.Checkpoint.unusable;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.infergate.api.UdfException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;

/**
 * A section of one of a checkpoint's JSON files. Transformers leaves out the options that have
 * their default, so every getter is told it.
 */
public final class Config {
  static final ObjectMapper JSON = new ObjectMapper();

  private final Path file;
  private final String prefix;
  private final JsonNode options;

  private Config(Path file, String prefix, JsonNode options) {
    this.file = file;
    this.prefix = prefix;
    this.options = options;
  }

  static Config read(Path file) {
    try {
      return new Config(file, "", JSON.readTree(file.toFile()));
    } catch (JsonProcessingException e) {
      throw unusable(file + " is damaged: it is not valid JSON");
    } catch (IOException e) {
      throw unusable("cannot read " + file + ": " + e);
    }
  }

  static Config empty(Path file) {
    return new Config(file, "", JSON.missingNode());
  }

  /** The elements of this list, or the values of this section. */
  public List<Config> items() {
    return options.valueStream().map(item -> new Config(file, prefix, item)).toList();
  }

  public String asText() {
    return options.asText();
  }

  public Config section(String key) {
    return new Config(file, prefix + key + ".", options.path(key));
  }

  public boolean has(String key) {
    return options.hasNonNull(key);
  }

  public boolean isSection(String key) {
    return options.path(key).isObject();
  }

  public int integer(String key, int otherwise) {
    return has(key) ? value(key, JsonNode::isInt).intValue() : otherwise;
  }

  public double number(String key, double otherwise) {
    return has(key) ? value(key, JsonNode::isNumber).doubleValue() : otherwise;
  }

  public boolean flag(String key, boolean otherwise) {
    return has(key) ? value(key, JsonNode::isBoolean).booleanValue() : otherwise;
  }

  public String text(String key, String otherwise) {
    return has(key) ? value(key, JsonNode::isValueNode).asText() : otherwise;
  }

  /** A list as long as {@code otherwise}. */
  public List<Double> numbers(String key, List<Double> otherwise) {
    if (!has(key)) {
      return otherwise;
    }
    Predicate<JsonNode> fits =
        list -> list.size() == otherwise.size() && list.valueStream().allMatch(JsonNode::isNumber);
    return value(key, fits).valueStream().map(JsonNode::doubleValue).toList();
  }

  /** Refuses an option that is set to anything but one of the {@code implemented} values. */
  public void require(String key, Object... implemented) {
    if (has(key)
        && !JSON.valueToTree(implemented).valueStream().toList().contains(options.get(key))) {
      throw unsupported(key);
    }
  }

  public UdfException unsupported(String key) {
    String value = has(key) ? options.get(key).toString() : "null";
    return unusable(prefix + key + " = " + value + " in " + file + " is not supported");
  }

  private JsonNode value(String key, Predicate<JsonNode> fits) {
    JsonNode value = options.get(key);
    if (!fits.test(value)) {
      throw unsupported(key);
    }
    return value;
  }
}
