package io.infergate.gateway.sql.bridge;

import static io.infergate.gateway.type.SqlType.Scalar.BIGINT;
import static io.infergate.gateway.type.SqlType.Scalar.BINARY;
import static io.infergate.gateway.type.SqlType.Scalar.BOOLEAN;
import static io.infergate.gateway.type.SqlType.Scalar.VARCHAR;

import io.infergate.gateway.call.Answers;
import io.infergate.gateway.call.Call;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.function.Form;
import io.infergate.gateway.function.Parameter;
import io.infergate.gateway.function.Result.Cardinality;
import io.infergate.gateway.function.SqlFunction;
import io.infergate.gateway.sql.bridge.Pieces.Results;
import io.infergate.gateway.sql.bridge.Registrar.Kernel;
import io.infergate.gateway.sql.bridge.Registrar.Piece;
import io.infergate.gateway.sql.duckdb.DuckDb;
import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.SqlType.ListType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Connects DuckDB to the call path, with the catalogue and the {@link Internal} functions. */
public final class Bridge {
  private static final Parameter KEY = Parameter.required(Internal.PREFIX + "key", BIGINT);
  private static final SqlType SLOTS = new ListType(BIGINT, true);

  /** Chunks start at 8 rows, and grow to a quarter of the rows that have passed. */
  private static final long MOST_SLOTS = Streams.CHUNK_ROWS / 8;

  private final Registrar registrar;

  private Bridge(Registrar registrar) {
    this.registrar = registrar;
  }

  /** {@code current} gives the execution of the statement that is running. */
  public static void register(Catalogue catalogue, DuckDb database, Supplier<Execution> current) {
    Bridge bridge = new Bridge(new Registrar(database, current));
    bridge.registerHelpers();
    catalogue.forms().forEach(bridge::registerForm);
    catalogue.functions().forEach(bridge::registerSteps);
    TableMacros.create(catalogue, database);
  }

  private void registerHelpers() {
    registrar.inline(
        Internal.READ_FILE, List.of(Parameter.required("path", VARCHAR)), BINARY, Bridge::readFile);
    registrar.inline(Internal.COUNT, List.of(KEY), BIGINT, Bridge::count);
    registrar.inline(
        Internal.PACE,
        List.of(KEY),
        BIGINT,
        piece -> {
          long first = piece.execution().count(piece.keys()[0], piece.size());
          return row -> Math.min(MOST_SLOTS, 1 + 4L * Streams.CHUNK_ROWS / (first + row + 1));
        });
    registrar.inline(
        Internal.MISSING,
        List.of(KEY),
        BOOLEAN,
        piece -> {
          long[] keys = piece.keys();
          Set<Long> asked = new HashSet<>();
          return row -> !piece.execution().kept().isClaimed(keys[row]) && asked.add(keys[row]);
        });
    registrar.inline(
        Internal.FAN_OUT,
        List.of(KEY),
        SLOTS,
        piece -> {
          long[] slots = piece.keys();
          return row -> repeats(slots, row) ? null : piece.execution().streams().fanOut(slots[row]);
        });
  }

  private void registerForm(Form form) {
    SqlFunction function = form.function();
    SqlType type = function.result().columnType();
    Kernel call = piece -> results(piece, piece.submitTo(piece.execution().call(form, "")));
    // Where the rewrite cannot turn a list into rows, an error is better than the list.
    if (!function.result().isRows()) {
      registrar.publish(form, call);
    }
    registrar.internal(Internal.call(form), form.parameters(), type, call);
    if (function.result().cardinality() == Cardinality.STREAM) {
      registrar.internal(Internal.open(form), form.parameters(), SLOTS, piece -> open(form, piece));
      return;
    }
    registrar.internal(
        Internal.keep(form),
        Stream.concat(Stream.of(KEY), form.parameters().stream()).toList(),
        BIGINT,
        piece -> keep(piece.execution().call(form, ""), type, piece));
    if (form.arity() == function.requiredArity()) {
      registrar.inline(Internal.fetch(form), List.of(KEY), type, Bridge::fetch);
    }
    int preparable = 0;
    for (int i = 0; i < form.arity(); i++) {
      preparable |= form.parameters().get(i).preparation() == null ? 0 : 1 << i;
    }
    for (int keyed = preparable; keyed != 0; keyed = (keyed - 1) & preparable) {
      registerCombiningStep(form, keyed);
    }
  }

  private void registerCombiningStep(Form form, int keyed) {
    SqlFunction function = form.function();
    List<Parameter> given = new ArrayList<>(form.parameters());
    List<Parameter> received = new ArrayList<>(function.parameters());
    int[] keys = IntStream.range(0, form.arity()).filter(i -> (keyed >> i & 1) == 1).toArray();
    for (int i : keys) {
      given.set(i, Parameter.required(given.get(i).name(), BIGINT));
      received.set(i, received.get(i).prepared());
    }
    Form step = new Form(recast(function, function.name(), received), form.arity(), form.lenient());
    String name = Internal.combine(form, keyed);
    registrar.internal(
        name,
        given,
        function.result().columnType(),
        piece -> {
          List<@Nullable Object[]> columns = piece.columns();
          for (int i : keys) {
            piece.execution().kept().resolve(columns.get(i), piece.execution());
          }
          return results(piece, piece.execution().call(step, name).submit(columns, piece.size()));
        });
  }

  private void registerSteps(SqlFunction function) {
    for (int i = 0; i < function.parameters().size(); i++) {
      SqlFunction step = function.parameters().get(i).preparation();
      if (step != null) {
        // Under the name that the user wrote, for messages.
        Form form = new Form(recast(step, function.name(), step.parameters()), 1, false);
        String name = Internal.prepare(function, i);
        registrar.internal(
            name,
            List.of(KEY, step.parameters().get(0)),
            BIGINT,
            piece ->
                keep(piece.execution().reportingCall(form, name), step.result().type(), piece));
      }
    }
    if (function.result().cardinality() == Cardinality.STREAM) {
      registrar.inline(
          Internal.page(function),
          List.of(KEY, Parameter.required("padded", BOOLEAN)),
          function.result().columnType(),
          Bridge::page);
    }
  }

  private static SqlFunction recast(SqlFunction function, String name, List<Parameter> parameters) {
    return new SqlFunction(
        name, "", parameters, function.result(), function.traits(), function.body());
  }

  private static CompletableFuture<Results> results(Piece piece, CompletableFuture<Answers> all) {
    return all.thenApply(
        answers -> {
          piece.execution().answered(answers.size());
          return answers::write;
        });
  }

  /** Computes the values of the keys that no other thread has claimed meanwhile. */
  private static CompletableFuture<Results> keep(Call call, SqlType type, Piece piece) {
    KeptValues kept = piece.execution().kept();
    long[] keys = piece.keys();
    int[] rows = IntStream.range(0, keys.length).filter(row -> kept.claim(keys[row])).toArray();
    List<@Nullable Object[]> arguments = new ArrayList<>();
    for (@Nullable Object[] column : piece.columns().subList(1, piece.parameters().size())) {
      arguments.add(Arrays.stream(rows).mapToObj(row -> column[row]).toArray());
    }
    return call.submit(arguments, rows.length)
        .thenApply(
            answers -> {
              piece.execution().answered(rows.length);
              return vector -> {
                @Nullable Object[] outcomes = new Object[rows.length];
                Arrays.setAll(outcomes, answers::outcome);
                kept.put(Arrays.stream(rows).mapToLong(row -> keys[row]).toArray(), type, outcomes);
                Pieces.values(BIGINT, keys.length, row -> keys[row]).accept(vector);
              };
            });
  }

  private static IntFunction<@Nullable Object> fetch(Piece piece) {
    @Nullable Object[] values = piece.columns().get(0);
    piece.execution().kept().resolve(values, piece.execution());
    return row -> values[row];
  }

  private static IntFunction<@Nullable Object> readFile(Piece piece) {
    @Nullable Object[] paths = piece.columns().get(0);
    return row -> piece.files().read(String.valueOf(paths[row]));
  }

  private static IntFunction<@Nullable Object> count(Piece piece) {
    long first = piece.execution().count(piece.keys()[0], piece.size());
    return row -> first + row;
  }

  private static CompletableFuture<Results> open(Form form, Piece piece) {
    Execution execution = piece.execution();
    return execution
        .call(form, "")
        .submitForRows(piece.columns(), piece.size())
        .thenApply(
            pages ->
                vector -> {
                  List<List<Long>> slots = execution.streams().open(pages, piece.size());
                  Pieces.values(SLOTS, slots.size(), slots::get).accept(vector);
                  execution.answered(piece.size());
                });
  }

  private static IntFunction<@Nullable Object> page(Piece piece) {
    long[] slots = piece.keys();
    boolean padded = Objects.equals(piece.columns().get(1)[0], true);
    return row -> repeats(slots, row) ? null : piece.execution().streams().page(slots[row], padded);
  }

  /** Only the first of a run of equal slots acts, which makes it once per chunk. */
  private static boolean repeats(long[] slots, int row) {
    return row > 0 && slots[row] == slots[row - 1];
  }
}
