package io.infergate.gateway.call;

import io.infergate.api.Caller;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.arrow.ColumnReader;
import io.infergate.gateway.function.Form;
import io.infergate.gateway.function.Lane;
import io.infergate.gateway.function.Parameter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.vector.ValueVector;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One caller's use of one function, over any number of batches. It is safe for several threads.
 * Every failure, thrown or in a future, is a {@link UdfException} ready to show.
 */
public final class Call implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Call.class);

  private final Form form;
  private final Caller caller;
  private final FailurePolicy policy;
  private final SkippedRows skipped;
  private final Locator locator;
  private final CallObserver observer;
  private final OpenStreams streams = new OpenStreams();
  private final AtomicLong rowsSubmitted = new AtomicLong();

  Call(Form form, Caller caller, FailurePolicy policy, CallObserver observer, Locator locator) {
    this.locator = locator;
    this.form = form;
    this.caller = caller;
    this.policy = policy;
    this.observer = observer;
    this.skipped = new SkippedRows(caller.query());
  }

  /** Throws unless the vectors, which may be empty, are of the right number and types. */
  public void check(List<? extends ValueVector> vectors) {
    var unused = readers(vectors);
  }

  /**
   * Starts on {@code count} rows. Their arguments are copied before this returns, so the vectors
   * may then be released; it does not belong on an event loop.
   */
  public CompletableFuture<Answers> submit(
      List<? extends ValueVector> vectors, int from, int count) {
    return UnboxedEvaluation.of(form, vectors, from, count)
        .map(this::submitUnboxed)
        .orElseGet(() -> submit(read(vectors, from, count), count));
  }

  /**
   * Starts on columns of canonical values, in which a {@link UdfException} stands for an argument
   * that has already failed.
   */
  public CompletableFuture<Answers> submit(List<@Nullable Object[]> columns, int count) {
    return answer(columns, count, rowsSubmitted.getAndAdd(count));
  }

  /**
   * As {@link #submit}, for a function that returns rows, leaving its streams unread until their
   * pages are asked for. A {@code try_} twin reads each to its end first, since it must give all of
   * an input's rows or none.
   */
  public CompletableFuture<RowPages> submitForRows(
      List<? extends ValueVector> vectors, int from, int count) {
    return submitForRows(read(vectors, from, count), count);
  }

  /** The same, on columns of canonical values. */
  public CompletableFuture<RowPages> submitForRows(List<@Nullable Object[]> columns, int count) {
    long firstRow = rowsSubmitted.getAndAdd(count);
    OpenStreams lazily = policy == FailurePolicy.FAIL_CALL ? streams : null;
    return evaluate(columns, count, firstRow, lazily)
        .thenApply(outcomes -> new RowPages(this, streams, firstRow, outcomes));
  }

  /** How many rows this call has skipped, by cause. */
  public Map<String, Long> skippedRows() {
    return skipped.byCause();
  }

  /** Closes the streams left unread. To stop work in progress too, the caller must leave. */
  @Override
  public void close() {
    streams.closeAll();
  }

  Form form() {
    return form;
  }

  Caller caller() {
    return caller;
  }

  /** The message for a failure at a row, counted from 0 here and from 1 for people. */
  UdfException describe(long row, UdfException failure) {
    if (failure.getCause() != null && failure.fault() != Fault.BAD_INPUT) {
      LOG.debug("{} failed", form.name(), failure);
    }
    String where = failure.fault().isOfRow() ? " failed on row " + (row + 1) : " failed";
    where += failure.fault() == Fault.UNREACHABLE ? ": row " + (row + 1) : "";
    UdfException described =
        new UdfException(
            failure.fault(), form.name() + where + ": " + failure.getMessage(), failure);
    if (failure.fault().isOfRow()) {
      described.addSuppressed(new FailedRow(row + 1, failure));
    }
    return described;
  }

  private CompletableFuture<Answers> submitUnboxed(UnboxedEvaluation evaluation) {
    long firstRow = rowsSubmitted.getAndAdd(evaluation.rows());
    long start = System.nanoTime();
    return evaluation
        .start(caller)
        .whenComplete(
            (results, failure) -> {
              if (failure == null) {
                observer.finished(form, evaluation.rows(), System.nanoTime() - start);
              }
            })
        .<Answers>thenApply(UnboxedAnswers::new)
        .exceptionallyComposeAsync(
            failure -> answer(evaluation.boxedColumns(), evaluation.rows(), firstRow),
            Lane.THREADS);
  }

  private CompletableFuture<Answers> answer(
      List<@Nullable Object[]> columns, int count, long firstRow) {
    return evaluate(columns, count, firstRow, null)
        .thenApply(outcomes -> new BoxedAnswers(this, firstRow, outcomes));
  }

  private List<@Nullable Object[]> read(List<? extends ValueVector> vectors, int from, int count) {
    List<@Nullable Object[]> columns = new ArrayList<>();
    for (ColumnReader reader : readers(vectors)) {
      columns.add(reader.read(from, count));
    }
    return columns;
  }

  private CompletableFuture<@Nullable Object[]> evaluate(
      List<@Nullable Object[]> columns, int count, long firstRow, @Nullable OpenStreams lazily) {
    long start = System.nanoTime();
    Evaluation.Judge judge =
        (row, failure) -> {
          if (failure.fault().isOfRow()) {
            observer.rowFailed(form);
          }
          return policy == FailurePolicy.FAIL_CALL || !failure.fault().isOfRow()
              ? describe(firstRow + row, failure)
              : null;
        };
    CompletableFuture<@Nullable Object[]> outcomes =
        Preparations.evaluate(
                form.function(),
                columns,
                count,
                new Evaluation.Scope(caller, locator, judge, lazily))
            .whenComplete(
                (all, failure) -> observer.finished(form, count, System.nanoTime() - start));
    return policy == FailurePolicy.SKIP_ROW
        ? outcomes.thenApply(all -> skipFailures(firstRow, all))
        : outcomes;
  }

  private @Nullable Object[] skipFailures(long firstRow, @Nullable Object[] outcomes) {
    for (int row = 0; row < outcomes.length; row++) {
      if (outcomes[row] instanceof UdfException failure) {
        skipped.add(form.name(), firstRow + row + 1, failure);
        outcomes[row] = Evaluation.nothing(form.function());
      }
    }
    return outcomes;
  }

  private List<ColumnReader> readers(List<? extends ValueVector> vectors) {
    if (vectors.size() != form.arity()) {
      throw wrongCount(vectors.size());
    }
    List<ColumnReader> readers = new ArrayList<>();
    for (Parameter parameter : form.parameters()) {
      int index = readers.size();
      String label = "argument %d (%s) of %s".formatted(index + 1, parameter.name(), form.name());
      readers.add(new ColumnReader(label, parameter.type(), vectors.get(index)));
    }
    return readers;
  }

  private UdfException wrongCount(int given) {
    String message =
        "%s takes %d argument%s but got %d"
            .formatted(form.handler(), form.arity(), form.arity() == 1 ? "" : "s", given);
    boolean otherForm =
        given >= form.function().requiredArity() && given <= form.function().parameters().size();
    String advice =
        otherForm
            ? "use the handler " + new Form(form.function(), given, form.lenient()).handler()
            : "it is " + form.function().signature();
    return new UdfException(Fault.BAD_REQUEST, message + "; " + advice);
  }
}
