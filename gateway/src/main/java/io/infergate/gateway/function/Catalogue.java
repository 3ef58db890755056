package io.infergate.gateway.function;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** The functions on offer, by name. */
public final class Catalogue {
  private final SortedMap<String, SqlFunction> functions = new TreeMap<>();
  private final Map<String, Form> formsByHandler = new LinkedHashMap<>();

  /** Of two functions with one name, the later counts. */
  public Catalogue(Collection<SqlFunction> offered) {
    offered.forEach(function -> functions.put(function.name(), function));
    for (SqlFunction function : functions.values()) {
      for (boolean lenient : new boolean[] {false, true}) {
        for (int arity = function.requiredArity(); arity <= function.parameters().size(); arity++) {
          Form form = new Form(function, arity, lenient);
          formsByHandler.put(form.name() + "/" + arity, form);
        }
      }
    }
  }

  /** In order of name. */
  public List<SqlFunction> functions() {
    return List.copyOf(functions.values());
  }

  /** Every function at every argument count, each followed by its {@code try_} twin. */
  public List<Form> forms() {
    return new ArrayList<>(formsByHandler.values());
  }

  /** The function that a SQL name stands for, with or without {@code try_}. */
  public Optional<SqlFunction> find(String name) {
    return Optional.ofNullable(
        functions.get(name.startsWith(Form.TRY) ? name.substring(Form.TRY.length()) : name));
  }

  /** The form that a handler such as {@code is_match} or {@code try_is_match/3} names. */
  public Form resolve(String handler) {
    int slash = handler.indexOf('/');
    String name = slash < 0 ? handler : handler.substring(0, slash);
    SqlFunction function = find(name).orElseThrow(() -> unknown(name));
    Form form = formsByHandler.get(slash < 0 ? name + "/" + function.requiredArity() : handler);
    if (form == null) {
      throw new UdfException(
          Fault.BAD_REQUEST,
          "%s names a number of arguments that %s does not take"
              .formatted(handler, function.signature()));
    }
    return form;
  }

  private UdfException unknown(String name) {
    return new UdfException(
        Fault.UNKNOWN_FUNCTION,
        "there is no function named '%s'; there are %s"
            .formatted(name, String.join(", ", functions.keySet())));
  }
}
