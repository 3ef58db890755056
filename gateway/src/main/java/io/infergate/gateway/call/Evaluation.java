package io.infergate.gateway.call;

import io.infergate.api.Caller;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.function.Body;
import io.infergate.gateway.function.Lane;
import io.infergate.gateway.function.Parameter;
import io.infergate.gateway.function.Result.Cardinality;
import io.infergate.gateway.function.SqlFunction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs one function's body over one batch of canonical values, in its lane.
 *
 * <p>A row's outcome is its value, or a {@link UdfException} that the judge let pass. Each element
 * of {@code outcomes} is written by one thread and read only after every task's future completes.
 */
final class Evaluation {
  /** Decides whether a row's failure ends the call. */
  @FunctionalInterface
  interface Judge {
    /** The failure to end the call with, or null to go on. */
    @Nullable UdfException fatal(int row, UdfException failure);
  }

  /** With {@code lazily}, streams are put there unread; without, they are read into lists. */
  record Scope(Caller caller, Locator locator, Judge judge, @Nullable OpenStreams lazily) {}

  private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

  /** A task that has run this long queues its other rows again, so that other callers get turns. */
  private static final long TURN_NANOS = 20_000_000;

  private static final int FETCHES_PER_CALLER =
      Math.max(32, 4 * Runtime.getRuntime().availableProcessors());

  /** A row keeps its place until it is answered, which bounds the images that are read ahead. */
  private static final Lane FETCHING = Lane.shared(4 * FETCHES_PER_CALLER, FETCHES_PER_CALLER);

  private final SqlFunction function;
  private final @Nullable Object[][] columns;
  private final Scope scope;
  private final Lane lane;
  private final @Nullable Object[] outcomes;
  private final CompletableFuture<@Nullable Object[]> result = new CompletableFuture<>();

  private Evaluation(
      SqlFunction function, List<@Nullable Object[]> columns, int rows, Scope scope) {
    this.function = function;
    this.columns = columns.toArray(Object[][]::new);
    this.scope = scope;
    this.lane = function.traits().lane();
    this.outcomes = new Object[rows];
  }

  static CompletableFuture<@Nullable Object[]> start(
      SqlFunction function, List<@Nullable Object[]> columns, int rows, Scope scope) {
    Evaluation evaluation = new Evaluation(function, columns, rows, scope);
    int[] located = IntStream.range(0, columns.size()).filter(evaluation::holdsLocations).toArray();
    CompletableFuture<Void> work =
        located.length == 0 ? evaluation.call(0, rows) : evaluation.locateAndCall(located);
    var unused = work.whenComplete((done, failure) -> evaluation.finish(failure));
    return evaluation.result;
  }

  /** The outcome of a row that gets no call: NULL, or no rows. */
  static @Nullable Object nothing(SqlFunction function) {
    return function.result().isRows() ? List.of() : null;
  }

  private boolean holdsLocations(int column) {
    Parameter parameter = function.parameters().get(column);
    return parameter.takesImage()
        && parameter.preparation() == null
        && Arrays.stream(columns[column]).anyMatch(String.class::isInstance);
  }

  private CompletableFuture<Void> locateAndCall(int[] located) {
    return Futures.all(
        IntStream.range(0, outcomes.length)
            .mapToObj(row -> FETCHING.run(scope.caller(), () -> locateAndCall(located, row)))
            .toList());
  }

  private CompletableFuture<Void> locateAndCall(int[] located, int row) {
    stopIfUnwanted();
    if (!needsCall(row)) {
      return DONE;
    }
    for (int i : located) {
      if (columns[i][row] instanceof String location) {
        columns[i][row] = scope.locator().image(location, scope.caller());
      }
    }
    // The columns last as long as the batch, and must not keep all of its images.
    return call(row, row + 1)
        .thenRun(() -> Arrays.stream(located).forEach(i -> columns[i][row] = null));
  }

  private CompletableFuture<Void> call(int first, int end) {
    return function.body() instanceof Body.PerRow body
        ? rowByRow(body, first, end, lane.rowsPerTask(end - first))
        : callBatch(
            (Body.PerBatch) function.body(),
            IntStream.range(first, end).filter(this::needsCall).toArray());
  }

  private CompletableFuture<Void> rowByRow(Body.PerRow body, int first, int end, int step) {
    List<CompletableFuture<Void>> tasks = new ArrayList<>();
    for (int start = first; start < end; start += step) {
      int from = start;
      int to = Math.min(end, start + step);
      tasks.add(lane.run(scope.caller(), () -> callRows(body, from, to)));
    }
    return Futures.all(tasks);
  }

  private CompletableFuture<Void> callRows(Body.PerRow body, int from, int to) {
    List<CompletableFuture<Void>> pending = new ArrayList<>();
    @Nullable Object[] arguments = new Object[columns.length];
    long start = System.nanoTime();
    for (int row = from; row < to; row++) {
      stopIfUnwanted();
      if (row > from && System.nanoTime() - start > TURN_NANOS) {
        pending.add(rowByRow(body, row, to, row - from));
        break;
      }
      if (!needsCall(row)) {
        continue;
      }
      for (int i = 0; i < arguments.length; i++) {
        arguments[i] = columns[i][row];
      }
      Object answer;
      try {
        answer = body.call(arguments);
      } catch (Throwable failure) {
        answer = UdfException.from(failure, Fault.FUNCTION);
      }
      if (answer instanceof CompletionStage<?> stage) {
        pending.add(acceptLater(row, stage));
      } else {
        accept(row, answer);
      }
    }
    return Futures.all(pending);
  }

  private CompletableFuture<Void> acceptLater(int row, CompletionStage<?> stage) {
    return outcomeOf(stage).thenAccept(answer -> accept(row, answer));
  }

  private CompletableFuture<Void> callBatch(Body.PerBatch body, int[] rows) {
    if (rows.length == 0) {
      return DONE;
    }
    CompletableFuture<Boolean> answered =
        lane.run(
            scope.caller(),
            () -> outcomeOf(startBatch(body, rows)).thenApply(all -> acceptBatch(rows, all)));
    return answered.thenCompose(
        whole -> {
          if (whole) {
            return DONE;
          }
          int half = rows.length / 2;
          return callBatch(body, Arrays.copyOfRange(rows, 0, half))
              .thenCompose(unused -> callBatch(body, Arrays.copyOfRange(rows, half, rows.length)));
        });
  }

  private CompletionStage<?> startBatch(Body.PerBatch body, int[] rows) {
    try {
      stopIfUnwanted();
      List<List<@Nullable Object>> arguments = new ArrayList<>();
      for (@Nullable Object[] column : columns) {
        arguments.add(Arrays.stream(rows).mapToObj(row -> column[row]).toList());
      }
      Object answer = body.call(arguments, rows.length);
      return answer instanceof CompletionStage<?> stage
          ? stage
          : CompletableFuture.completedFuture(answer);
    } catch (Throwable failure) {
      return CompletableFuture.failedFuture(failure);
    }
  }

  /** False if the batch failed in a way that only splitting it can pin on a row. */
  private boolean acceptBatch(int[] rows, @Nullable Object answer) {
    if (answer instanceof UdfException failure) {
      if (rows.length > 1 && failure.fault().isOfRow()) {
        return false;
      }
      accept(rows[0], failure);
    } else if (answer instanceof List<?> answers && answers.size() == rows.length) {
      for (int i = 0; i < rows.length; i++) {
        accept(rows[i], answers.get(i));
      }
    } else {
      String count = answer instanceof List<?> answers ? String.valueOf(answers.size()) : "no";
      throw new UdfException(
          Fault.INTERNAL, "it returned %s results for %d rows".formatted(count, rows.length));
    }
    return true;
  }

  /** The stage's value or its failure, delivered on a thread that may read a stream. */
  private CompletableFuture<@Nullable Object> outcomeOf(CompletionStage<?> stage) {
    CompletableFuture<@Nullable Object> outcome = new CompletableFuture<>();
    stage.whenComplete(
        (value, failure) ->
            outcome.complete(failure == null ? value : UdfException.from(failure, Fault.FUNCTION)));
    boolean mayBlock = function.result().cardinality() == Cardinality.STREAM;
    return mayBlock ? outcome.thenApplyAsync(value -> value, Lane.THREADS) : outcome;
  }

  /** Settles a row here and now if an argument is NULL or has already failed. */
  private boolean needsCall(int row) {
    Object failed = null;
    for (@Nullable Object[] column : columns) {
      Object argument = column[row];
      if (argument == null && !function.traits().seesNulls()) {
        outcomes[row] = nothing(function);
        return false;
      }
      failed = failed == null && argument instanceof UdfException ? argument : failed;
    }
    if (failed != null) {
      accept(row, failed);
    }
    return failed == null;
  }

  private void accept(int row, @Nullable Object answer) {
    Object outcome = answer instanceof Stream<?> stream ? acceptStream(stream) : answer;
    outcomes[row] = outcome;
    // When a call ends, all its rows fail alike, and only the first is worth describing.
    if (outcome instanceof UdfException failure
        && (failure.fault().isOfRow() || !result.isDone())) {
      UdfException fatal = scope.judge().fatal(row, failure);
      if (fatal != null) {
        result.completeExceptionally(fatal);
      }
    }
  }

  private Object acceptStream(Stream<?> stream) {
    if (scope.lazily() != null) {
      scope.lazily().add(stream);
      return stream;
    }
    try (stream) {
      return stream.peek(unused -> stopIfUnwanted()).toList();
    } catch (Throwable failure) {
      return UdfException.from(failure, Fault.FUNCTION);
    }
  }

  private void stopIfUnwanted() {
    if (result.isDone() || scope.caller().hasLeft()) {
      throw new UdfException(Fault.CANCELLED, "the call was cancelled");
    }
  }

  /** A row's own faults are outcomes, so a task fails only with what ends the call. */
  private void finish(@Nullable Throwable failure) {
    if (failure == null) {
      result.complete(outcomes);
    } else {
      UdfException cause = UdfException.from(failure, Fault.INTERNAL);
      Fault fault = cause.fault().isOfRow() ? Fault.INTERNAL : cause.fault();
      result.completeExceptionally(
          scope.judge().fatal(0, new UdfException(fault, cause.getMessage(), cause)));
    }
  }
}
