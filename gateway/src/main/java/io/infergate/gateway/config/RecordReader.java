package io.infergate.gateway.config;

import io.infergate.api.Default;
import io.infergate.gateway.binding.Names;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Fills records from a YAML tree. A flag or environment variable wins over the tree's scalar. */
final class RecordReader {
  static final String PREFIX = "INFERGATE_";

  private record Scalar(String expected, Function<String, Object> parse) {}

  private static final Map<Class<?>, Scalar> SCALARS =
      Map.of(
          String.class, new Scalar("text", text -> text),
          Path.class, new Scalar("a path", Path::of),
          Boolean.class, new Scalar("true or false", RecordReader::parseBoolean),
          Integer.class, new Scalar("a whole number", text -> Integer.valueOf(digits(text))),
          Long.class, new Scalar("a whole number", text -> Long.valueOf(digits(text))),
          Float.class,
              new Scalar("a number such as 0.5", text -> new BigDecimal(digits(text)).floatValue()),
          Double.class,
              new Scalar(
                  "a number such as 0.5", text -> new BigDecimal(digits(text)).doubleValue()));

  private final Map<String, String> flags;
  private final Map<String, String> environment;
  private final Set<String> knownVariables = new HashSet<>();

  RecordReader(Map<String, String> flags, Map<String, String> environment) {
    this.flags = flags;
    this.environment = environment;
  }

  static String variable(String key) {
    return PREFIX + key.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]", "_");
  }

  /** Whether any key read so far can be set through this variable. */
  boolean knows(String variable) {
    return knownVariables.contains(variable);
  }

  /** What a flag or the environment says of a key. An empty variable counts as unset. */
  Optional<String> override(String key) {
    knownVariables.add(variable(key));
    return Optional.ofNullable(flags.getOrDefault(key, environment.get(variable(key))))
        .filter(text -> !text.isEmpty());
  }

  <T> T read(String key, @Nullable Object tree, Class<T> shape) {
    RecordComponent[] components = shape.getRecordComponents();
    List<String> names = Arrays.stream(components).map(c -> Names.snakeCase(c.getName())).toList();
    Map<?, ?> section = section(key, tree);
    for (Object name : section.keySet()) {
      if (!names.contains(String.valueOf(name))) {
        throw new ConfigException(
            "unknown key %s; the keys there are %s"
                .formatted(child(key, name), String.join(", ", names)));
      }
    }
    Object[] values = new Object[components.length];
    for (int i = 0; i < values.length; i++) {
      Default fallback = components[i].getAnnotation(Default.class);
      Object given = section.get(names.get(i));
      values[i] =
          value(
              child(key, names.get(i)),
              given == null && fallback != null ? fallback.value() : given,
              components[i].getGenericType());
    }
    return construct(key, shape, values);
  }

  private Object value(String key, @Nullable Object tree, Type type) {
    if (type instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      Type inner = arguments[arguments.length - 1];
      if (generic.getRawType() == Optional.class) {
        return override(key).isEmpty() && tree == null
            ? Optional.empty()
            : Optional.of(value(key, tree, inner));
      }
      if (generic.getRawType() == Map.class) {
        Map<String, Object> map = new LinkedHashMap<>();
        section(key, tree)
            .forEach(
                (name, item) ->
                    map.put(String.valueOf(name), value(child(key, name), item, inner)));
        if (inner == String.class) {
          addOverrides(key, map);
        }
        return Collections.unmodifiableMap(map);
      }
      if (generic.getRawType() == List.class) {
        return list(key, tree, inner);
      }
    } else if (type instanceof Class<?> plain) {
      return plain.isRecord() ? read(key, tree, plain) : scalar(key, tree, plain);
    }
    throw new ConfigException(key + " cannot be read as " + type.getTypeName());
  }

  /** A map of texts can gain entries from the environment, in lower case, and from flags. */
  private void addOverrides(String key, Map<String, Object> map) {
    String variables = variable(key) + "_";
    environment.forEach(
        (name, text) -> {
          if (name.startsWith(variables) && knownVariables.add(name) && !text.isEmpty()) {
            map.put(name.substring(variables.length()).toLowerCase(Locale.ROOT), text);
          }
        });
    flags.forEach(
        (name, text) -> {
          if (name.startsWith(key + ".")) {
            knownVariables.add(variable(name));
            map.put(name.substring(key.length() + 1), text);
          }
        });
  }

  private List<Object> list(String key, @Nullable Object tree, Type element) {
    if (tree != null && !(tree instanceof List)) {
      throw new ConfigException(key + " must be a list, such as [a, b]");
    }
    List<Object> values = new ArrayList<>();
    for (Object item : tree == null ? List.of() : (List<?>) tree) {
      values.add(value(child(key, values.size()), item, element));
    }
    return List.copyOf(values);
  }

  private Object scalar(String key, @Nullable Object tree, Class<?> type) {
    Scalar scalar =
        type.isEnum() ? choice(type) : SCALARS.get(MethodType.methodType(type).wrap().returnType());
    if (scalar == null) {
      throw new ConfigException(key + " cannot be read as " + type.getTypeName());
    }
    Optional<String> override = override(key);
    if (override.isEmpty() && !(tree instanceof String)) {
      throw new ConfigException(
          key + (tree == null ? " is missing; it" : "") + " must be " + scalar.expected());
    }
    String text = override.orElse(String.valueOf(tree));
    try {
      return scalar.parse().apply(text);
    } catch (IllegalArgumentException e) {
      String origin = override.isPresent() && !flags.containsKey(key) ? variable(key) : key;
      throw new ConfigException(
          "%s must be %s, not '%s'".formatted(origin, scalar.expected(), text), e);
    }
  }

  private static Scalar choice(Class<?> type) {
    Map<String, Object> choices = new LinkedHashMap<>();
    for (Object constant : type.getEnumConstants()) {
      choices.put(((Enum<?>) constant).name().toLowerCase(Locale.ROOT), constant);
    }
    return new Scalar(
        String.join(" or ", choices.keySet()),
        text ->
            Optional.ofNullable(choices.get(text.toLowerCase(Locale.ROOT)))
                .orElseThrow(IllegalArgumentException::new));
  }

  private static <T> T construct(String key, Class<T> shape, Object[] values) {
    try {
      Constructor<T> constructor =
          shape.getDeclaredConstructor(
              Arrays.stream(shape.getRecordComponents())
                  .map(RecordComponent::getType)
                  .toArray(Class[]::new));
      constructor.setAccessible(true);
      return constructor.newInstance(values);
    } catch (InvocationTargetException e) {
      String where = key.isEmpty() ? "" : key + ": ";
      throw new ConfigException(where + e.getTargetException().getMessage(), e);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("every record has a canonical constructor", e);
    }
  }

  static Map<?, ?> section(String key, @Nullable Object tree) {
    if (tree != null && !(tree instanceof Map)) {
      throw new ConfigException(key + " must be a section of indented `key: value` lines");
    }
    return tree == null ? Map.of() : (Map<?, ?>) tree;
  }

  private static String child(String key, Object name) {
    return key.isEmpty() ? String.valueOf(name) : key + "." + name;
  }

  private static String digits(String text) {
    return text.strip().replace("_", "");
  }

  private static Object parseBoolean(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw new IllegalArgumentException();
    };
  }
}
