package io.infergate.gateway.function;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;

/** A function as every adapter sees it, whatever defined it. */
public record SqlFunction(
    String name,
    String description,
    List<Parameter> parameters,
    Result result,
    Traits traits,
    Body body) {

  /** How many leading arguments a call must give. */
  public int requiredArity() {
    return (int) parameters.stream().filter(parameter -> !parameter.optional()).count();
  }

  public boolean hasPreparations() {
    return parameters.stream().anyMatch(parameter -> parameter.preparation() != null);
  }

  /** What is left to do once each argument has been through its preparation. */
  public SqlFunction combiningStep() {
    List<Parameter> prepared = parameters.stream().map(Parameter::prepared).toList();
    return new SqlFunction(name, description, prepared, result, traits, body);
  }

  /** The twin named {@code NAME_url}, if it takes an image. What is at a location may change. */
  public Optional<SqlFunction> urlTwin() {
    Traits changing = new Traits(false, traits.seesNulls(), traits.lane());
    return parameters.stream().anyMatch(Parameter::takesImage)
        ? Optional.of(byLocation(name + "_url", changing))
        : Optional.empty();
  }

  public boolean isUrlTwin() {
    return parameters.stream().anyMatch(Parameter::location);
  }

  SqlFunction byLocation(String newName, Traits newTraits) {
    List<Parameter> located = parameters.stream().map(Parameter::byLocation).toList();
    return new SqlFunction(newName, description, located, result, newTraits, body);
  }

  /** Such as {@code is_match(image BINARY, text VARCHAR [, threshold DOUBLE]) -> BOOLEAN}. */
  public String signature() {
    int required = requiredArity();
    StringBuilder list =
        new StringBuilder(
            parameters.stream().limit(required).map(Parameter::sql).collect(joining(", ")));
    for (Parameter optional : parameters.subList(required, parameters.size())) {
      list.append(list.isEmpty() ? "[" : " [, ").append(optional.sql()).append(']');
    }
    return name + "(" + list + ") -> " + result.sql();
  }
}
