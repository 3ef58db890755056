package io.infergate.gateway.sql.rewrite;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Suppliers;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.sql.duckdb.DuckDb;
import io.infergate.gateway.sql.duckdb.Token;
import io.infergate.gateway.sql.syntax.AliasLists;
import io.infergate.gateway.sql.syntax.EmbeddedQueries;
import io.infergate.gateway.sql.syntax.EmbeddedQueries.Span;
import io.infergate.gateway.sql.syntax.Parser;
import io.infergate.gateway.sql.syntax.Trees;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Rewrites the statements that use the catalogue's functions, in two steps. {@link Expansion} gives
 * them their meaning in plain SQL, and {@link QueryPlanner} makes that cheap to run.
 */
public final class Rewriter {
  /**
   * A statement after each step.
   *
   * @param expanded the user's own text, unless it needed expanding
   */
  public record Rewritten(String expanded, String planned) {}

  private final Catalogue catalogue;
  private final DuckDb database;
  private final Supplier<Parser> parser;

  public Rewriter(Catalogue catalogue, DuckDb database) {
    this.catalogue = catalogue;
    this.database = database;
    this.parser = Suppliers.memoize(() -> new Parser(database));
  }

  public Rewritten rewrite(String statement) {
    List<Token> tokens = database.tokenize(statement);
    Views views = new Views(database, tokens, this::needsPlanning);
    if (!hasCall(tokens) && !views.anyIn(tokens)) {
      return new Rewritten(statement, statement);
    }
    String sql = AliasLists.encode(statement, tokens, name -> catalogue.find(name).isPresent());
    Binder binder = new Binder(database, parser.get());
    Functions functions = new Functions(catalogue, database);
    Context context = new Context(parser.get(), binder, functions, new AtomicInteger());
    StringBuilder expanded = new StringBuilder();
    StringBuilder planned = new StringBuilder();
    Scope scope = Scope.TOP;
    int copied = 0;
    for (Span span : EmbeddedQueries.in(sql, database.tokenize(sql), parser.get())) {
      ObjectNode query = span.query();
      boolean changed = false;
      for (Scope.Query part : scope.queriesIn(query)) {
        changed |= Expansion.apply(part, context);
      }
      String text = changed ? write(span) : sql.substring(span.start(), span.end());
      expanded.append(sql, copied, span.start()).append(text);
      if (!isStored(tokens)) {
        views.inline(query, scope, context);
        if (functions.anyCall(query)) {
          QueryPlanner.plan(query, scope, context);
          text = write(span);
        }
      }
      planned.append(sql, copied, span.start()).append(text);
      copied = span.end();
      if (span.onlyWith()) {
        for (ObjectNode cte : Trees.objects(query.at("/cte_map/map"))) {
          scope = scope.plus(cte);
        }
      }
    }
    String rest = sql.substring(copied);
    return new Rewritten(expanded + rest, planned + rest);
  }

  private String write(Span span) {
    String text = parser.get().write(span.query());
    int cut = span.onlyWith() ? EmbeddedQueries.PLACEHOLDER.length() : 0;
    return " " + text.substring(0, text.length() - cut) + " ";
  }

  private boolean needsPlanning(List<Token> view) {
    return hasCall(view) || view.stream().anyMatch(token -> token.is(FileScans.FUNCTION));
  }

  private boolean hasCall(List<Token> tokens) {
    return IntStream.range(1, tokens.size())
        .anyMatch(
            i -> tokens.get(i).is("(") && catalogue.find(tokens.get(i - 1).key()).isPresent());
  }

  /** Whether the database keeps the statement's query, which must then have only public names. */
  private static boolean isStored(List<Token> tokens) {
    List<String> modifiers = List.of("or", "replace", "temp", "temporary", "local", "recursive");
    return tokens.get(0).is("CREATE")
        && tokens.stream()
            .skip(1)
            .dropWhile(token -> modifiers.contains(token.key()))
            .limit(1)
            .noneMatch(token -> token.is("TABLE"));
  }
}
