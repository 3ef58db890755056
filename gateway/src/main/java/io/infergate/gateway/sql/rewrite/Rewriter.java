package io.infergate.gateway.sql.rewrite;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.sql.duckdb.DuckDb;
import io.infergate.gateway.sql.duckdb.SqlException;
import io.infergate.gateway.sql.duckdb.Token;
import io.infergate.gateway.sql.syntax.AliasLists;
import io.infergate.gateway.sql.syntax.EmbeddedQueries;
import io.infergate.gateway.sql.syntax.EmbeddedQueries.Span;
import io.infergate.gateway.sql.syntax.Parser;
import io.infergate.gateway.sql.syntax.Trees;
import java.util.List;
import java.util.Optional;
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
    refuseShadowing(tokens);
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
      List<Scope.Query> parts = scope.queriesIn(query);
      Lists.reverse(parts).forEach(part -> SelectList.nameSubqueries(part.node(), context));
      for (Scope.Query part : parts) {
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
    String whole = planned + rest;
    return new Rewritten(
        expanded + rest, ChangeFilter.plan(whole, database.tokenize(whole), context));
  }

  /** Planned calls would go to the function, and all others to the macro. */
  private void refuseShadowing(List<Token> tokens) {
    if (created(tokens).filter(kind -> kind.is("MACRO") || kind.is("FUNCTION")).isEmpty()) {
      return;
    }
    Optional<String> taken =
        tokens.stream()
            .takeWhile(token -> !token.is("("))
            .reduce((first, last) -> last)
            .map(Token::key)
            .filter(name -> catalogue.find(name).isPresent());
    if (taken.isPresent()) {
      throw new SqlException(taken.get() + " is already a function; give the macro another name");
    }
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
    return created(tokens).filter(kind -> !kind.is("TABLE")).isPresent();
  }

  /** The word for what a CREATE statement makes. */
  private static Optional<Token> created(List<Token> tokens) {
    List<String> modifiers = List.of("or", "replace", "temp", "temporary", "local", "recursive");
    return tokens.isEmpty() || !tokens.get(0).is("CREATE")
        ? Optional.empty()
        : tokens.stream().skip(1).filter(token -> !modifiers.contains(token.key())).findFirst();
  }
}
