package io.infergate.gateway.sql.rewrite;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.function.Form;
import io.infergate.gateway.function.Parameter;
import io.infergate.gateway.function.Result;
import io.infergate.gateway.function.SqlFunction;
import io.infergate.gateway.sql.bridge.TableMacros;
import io.infergate.gateway.sql.duckdb.SqlException;
import io.infergate.gateway.sql.syntax.Trees;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A call of one of the catalogue's functions.
 *
 * @param arguments the tree's own nodes, in the order of the parameters
 */
record UdfCall(Form form, List<ObjectNode> arguments) {
  /** Throws if the node names such a function but its arguments cannot fit. */
  static Optional<UdfCall> of(JsonNode node, Catalogue catalogue) {
    boolean isPlainCall =
        Trees.is(node, "FUNCTION")
            && node.path("schema").asText().isEmpty()
            && !node.hasNonNull("filter")
            && !node.path("distinct").asBoolean()
            && node.at("/order_bys/orders").isEmpty();
    return isPlainCall
        ? catalogue.find(Trees.functionName(node)).map(function -> match(node, function))
        : Optional.empty();
  }

  SqlFunction function() {
    return form.function();
  }

  Result result() {
    return function().result();
  }

  List<String> columns() {
    return TableMacros.columns(form);
  }

  private static UdfCall match(JsonNode node, SqlFunction function) {
    String name = Trees.functionName(node);
    List<String> parameters = function.parameters().stream().map(Parameter::name).toList();
    SortedMap<Integer, ObjectNode> given = new TreeMap<>();
    for (JsonNode argument : node.path("arguments")) {
      String label = Trees.fold(argument.path("name").asText());
      int index = label.isEmpty() ? given.size() : parameters.indexOf(label);
      if (index < 0 || given.put(index, Trees.child(argument, "expression")) != null) {
        throw misfit(name + " cannot take '" + label + "' there", function);
      }
    }
    int count = given.size();
    if (count < function.requiredArity() || count > parameters.size()) {
      throw misfit(name + " got " + count + (count == 1 ? " argument" : " arguments"), function);
    }
    if (count > 0 && given.lastKey() >= count) {
      throw misfit(name + " needs all arguments before the last one given", function);
    }
    Form form = new Form(function, count, !name.equals(function.name()));
    return new UdfCall(form, List.copyOf(given.values()));
  }

  private static SqlException misfit(String problem, SqlFunction function) {
    return new SqlException(problem + "; it is " + function.signature());
  }
}
