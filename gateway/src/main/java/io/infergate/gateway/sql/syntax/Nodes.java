package io.infergate.gateway.sql.syntax;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/** Builds nodes of DuckDB's syntax tree, in the form that {@code json_serialize_sql} gives. */
public final class Nodes {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

  private Nodes() {}

  public static ObjectNode column(String... names) {
    return column(List.of(names));
  }

  public static ObjectNode column(List<String> names) {
    return expression("COLUMN_REF", "COLUMN_REF").set("column_names", texts(names));
  }

  /** {@code *}, or {@code relation.*} if that name is not empty. */
  public static ObjectNode star(String relation) {
    return expression("STAR", "STAR").put("relation_name", relation);
  }

  public static ObjectNode integer(long value) {
    return literal("INTEGER", Long.toString(value));
  }

  public static ObjectNode text(String value) {
    return literal("STRING", value);
  }

  public static ObjectNode bool(boolean value) {
    return literal("BOOLEAN", Boolean.toString(value));
  }

  public static ObjectNode nothing() {
    return literal("NULL_LITERAL", "");
  }

  public static ObjectNode call(String name, ObjectNode... arguments) {
    return call(name, List.of(arguments));
  }

  public static ObjectNode call(String name, List<ObjectNode> arguments) {
    ObjectNode call = expression("FUNCTION", "FUNCTION").put("function_name", name);
    call.putObject("qualified_name").set("path", texts(List.of(name)));
    call.putObject("order_bys").put("type", "ORDER_MODIFIER").putArray("orders");
    ArrayNode list = call.putArray("arguments");
    arguments.forEach(one -> list.addObject().put("name", "").set("expression", named(one, "")));
    return call;
  }

  /** A struct whose members have the expressions' aliases as their names. */
  public static ObjectNode struct(List<ObjectNode> members) {
    List<String> names = members.stream().map(Trees::alias).toList();
    ObjectNode struct = call("struct_pack", members);
    for (int i = 0; i < names.size(); i++) {
      ((ObjectNode) struct.get("arguments").get(i)).put("name", names.get(i));
    }
    return struct;
  }

  public static ObjectNode member(ObjectNode struct, String name) {
    return expression("OPERATOR", "STRUCT_EXTRACT").set("children", array(struct, text(name)));
  }

  /** A value, or the member that these names lead to. */
  public static ObjectNode members(ObjectNode value, List<String> names) {
    ObjectNode result = named(value, "");
    for (String name : names) {
      result = member(result, name);
    }
    return result;
  }

  public static ObjectNode coalesce(ObjectNode value, ObjectNode otherwise) {
    return expression("OPERATOR", "OPERATOR_COALESCE").set("children", array(value, otherwise));
  }

  public static ObjectNode plus(ObjectNode left, ObjectNode right) {
    return call("+", left, right).put("is_operator", true);
  }

  public static ObjectNode equal(ObjectNode left, ObjectNode right) {
    ObjectNode comparison = expression("COMPARISON", "COMPARE_EQUAL").set("left", left);
    return comparison.set("right", right);
  }

  public static ObjectNode when(ObjectNode condition, ObjectNode then, ObjectNode otherwise) {
    ObjectNode choice = expression("CASE", "CASE_EXPR").set("else_expr", otherwise);
    ObjectNode check = choice.putArray("case_checks").addObject().set("when_expr", condition);
    check.set("then_expr", then);
    return choice;
  }

  public static ObjectNode and(List<ObjectNode> conditions) {
    if (conditions.size() < 2) {
      return conditions.isEmpty() ? bool(true) : conditions.get(0);
    }
    return expression("CONJUNCTION", "CONJUNCTION_AND").set("children", array(conditions));
  }

  public static ObjectNode lambda(String parameter, ObjectNode body) {
    ObjectNode lambda = expression("LAMBDA", "LAMBDA").put("syntax_type", "LAMBDA_KEYWORD");
    lambda.set("lhs", column(parameter));
    return lambda.set("expr", body);
  }

  /** Sets the alias of an expression or a table. */
  public static ObjectNode named(ObjectNode node, String alias) {
    return node.put("alias", alias);
  }

  public static ObjectNode select(List<ObjectNode> items, ObjectNode from) {
    ObjectNode select = JSON.objectNode().put("type", "SELECT_NODE");
    select.put("aggregate_handling", "STANDARD_HANDLING");
    select.putArray("modifiers");
    select.putObject("cte_map").putArray("map");
    select.set("select_list", array(items));
    return select.set("from_table", from);
  }

  public static ObjectNode selectAll(ObjectNode from) {
    return select(List.of(star("")), from);
  }

  /** Adds conditions to a SELECT's WHERE clause. */
  public static ObjectNode where(ObjectNode select, List<ObjectNode> conditions) {
    List<ObjectNode> all = Trees.conjuncts(select.path("where_clause"));
    all.addAll(conditions);
    return select.set("where_clause", all.isEmpty() ? null : and(all));
  }

  public static ObjectNode noTable() {
    return table("EMPTY", "");
  }

  public static ObjectNode subquery(ObjectNode query, String alias) {
    return table("SUBQUERY", alias).set("subquery", statement(query));
  }

  public static ObjectNode tableFunction(ObjectNode call, String alias, List<String> columns) {
    ObjectNode table = table("TABLE_FUNCTION", alias).set("function", named(call, ""));
    return table.set("column_name_alias", texts(columns));
  }

  public static ObjectNode crossJoin(ObjectNode left, ObjectNode right) {
    if (Trees.is(left, "EMPTY")) {
      return right;
    }
    ObjectNode join = table("JOIN", "").put("join_type", "INNER").put("ref_type", "CROSS");
    join.put("is_implicit", left.path("is_implicit").asBoolean()).set("left", left);
    return join.set("right", right);
  }

  public static ArrayNode array(List<? extends JsonNode> nodes) {
    return JSON.arrayNode().addAll(nodes);
  }

  public static ArrayNode texts(List<String> texts) {
    return array(texts.stream().map(JSON::textNode).toList());
  }

  static ObjectNode statement(ObjectNode query) {
    return JSON.objectNode().set("node", query);
  }

  private static ArrayNode array(ObjectNode first, ObjectNode second) {
    return array(List.of(first, second));
  }

  private static ObjectNode literal(String kind, String text) {
    ObjectNode constant = expression("CONSTANT", "VALUE_CONSTANT");
    constant.putObject("literal").put("kind", kind).put("text", text);
    return constant;
  }

  private static ObjectNode expression(String kind, String type) {
    return JSON.objectNode().put("class", kind).put("type", type).put("alias", "");
  }

  private static ObjectNode table(String type, String alias) {
    return JSON.objectNode().put("type", type).put("alias", alias).putNull("sample");
  }
}
