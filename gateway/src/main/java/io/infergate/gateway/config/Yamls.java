package io.infergate.gateway.config;

import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.representer.Representer;
import org.yaml.snakeyaml.resolver.Resolver;

/** Reads YAML into maps, lists and texts, and lays one such tree over another. */
final class Yamls {
  private Yamls() {}

  static Map<?, ?> read(InputStream yaml, String name) {
    LoaderOptions options = new LoaderOptions();
    options.setAllowDuplicateKeys(false);
    DumperOptions unused = new DumperOptions();
    Object root;
    try {
      root =
          new Yaml(
                  new SafeConstructor(options),
                  new Representer(unused),
                  unused,
                  options,
                  new TextResolver())
              .load(yaml);
    } catch (MarkedYAMLException e) {
      // The exception's own text quotes the line, which may hold a secret.
      Mark mark = e.getProblemMark();
      throw new ConfigException(
          "%s, line %d: %s".formatted(name, mark.getLine() + 1, e.getProblem()), e);
    } catch (YAMLException e) {
      throw new ConfigException(name + " is not YAML in UTF-8: " + e.getMessage(), e);
    }
    if (root != null && !(root instanceof Map)) {
      throw new ConfigException(name + " must hold lines of `key: value`");
    }
    return root == null ? Map.of() : (Map<?, ?>) root;
  }

  /** Sections merge key by key. A key with no value changes nothing. */
  static Map<?, ?> overlay(Map<?, ?> under, Map<?, ?> over) {
    Map<Object, Object> merged = new LinkedHashMap<>(under);
    over.forEach(
        (key, value) -> {
          if (value instanceof Map<?, ?> upper && under.get(key) instanceof Map<?, ?> lower) {
            merged.put(key, overlay(lower, upper));
          } else if (value != null || !under.containsKey(key)) {
            merged.put(key, value);
          }
        });
    return merged;
  }

  /** Leaves scalars as typed, so that a token 0123 or a revision 1e5 is not taken for a number. */
  private static final class TextResolver extends Resolver {
    @Override
    protected void addImplicitResolvers() {
      addImplicitResolver(Tag.MERGE, MERGE, "<");
      addImplicitResolver(Tag.NULL, NULL, "~nN\0");
      addImplicitResolver(Tag.NULL, EMPTY, null);
    }
  }
}
