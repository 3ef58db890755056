package io.infergate.gateway.sql.syntax;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.infergate.gateway.sql.duckdb.DuckDb;
import io.infergate.gateway.sql.duckdb.Quote;
import io.infergate.gateway.sql.duckdb.SqlException;
import java.util.List;
import java.util.Optional;

/** Turns queries into syntax trees and back, with DuckDB's own parser. */
public final class Parser {
  private final ObjectMapper json = new ObjectMapper();
  private final DuckDb database;

  public Parser(DuckDb database) {
    this.database = database;
  }

  /** Empty for anything but one well-formed query. */
  public Optional<ObjectNode> parse(String sql) {
    try {
      JsonNode statements = json.readTree(apply("json_serialize_sql", sql)).path("statements");
      return statements.size() == 1
          ? Optional.of(Trees.child(statements.get(0), "node"))
          : Optional.empty();
    } catch (JsonProcessingException e) {
      throw new SqlException("the query is nested too deeply or is too long", e);
    }
  }

  public String write(ObjectNode query) {
    ObjectNode document = json.createObjectNode();
    document.putArray("statements").add(Nodes.statement(query));
    return apply("json_deserialize_sql", document.toString());
  }

  /** An expression as DuckDB writes it, which is also the name of its column. */
  public String writeExpression(ObjectNode expression) {
    ObjectNode bare = Nodes.named(Trees.shallowCopy(expression), "");
    return write(Nodes.select(List.of(bare), Nodes.noTable())).substring("SELECT ".length());
  }

  private String apply(String function, String argument) {
    return database.query("SELECT " + function + "(" + Quote.text(argument) + ")").get(0).get(0);
  }
}
