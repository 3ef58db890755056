package io.infergate.gateway.flight;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.arrow.ArrowTypes;
import io.infergate.gateway.arrow.ColumnWriter;
import io.infergate.gateway.call.Answers;
import io.infergate.gateway.call.Call;
import io.infergate.gateway.flight.dialect.Dialect.Shape;
import io.infergate.gateway.type.SqlType.Scalar;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * One value per input row, with or without a column of errors. Where that column may only appear if
 * a row fails, the schema and the answers wait for the first failure or the end of input.
 */
final class ColumnReply implements Reply {
  private static final long MESSAGE_BYTES = 2 << 20;
  private static final int MOST_HELD_ROWS = 1 << 20;
  private static final Field ERRORS = new ArrowTypes().field("error", Scalar.VARCHAR, true);

  private final Call call;
  private final Output output;
  private final Shape shape;
  private final List<Field> fields;
  private final List<Answers> held = new ArrayList<>();
  private int heldRows;
  private boolean schemaSent;

  ColumnReply(Call call, Output output, Shape shape, List<Field> results) {
    this.call = call;
    this.output = output;
    this.shape = shape;
    this.fields = new ArrayList<>(results);
  }

  @Override
  public CompletableFuture<Void> begin() {
    return shape == Shape.COLUMN_THEN_ANY_ERRORS
        ? CompletableFuture.completedFuture(null)
        : release(shape == Shape.COLUMN_AND_ERRORS);
  }

  @Override
  public CompletableFuture<Void> answer(
      List<FieldVector> arguments, int from, int count, CompletableFuture<Void> earlier) {
    CompletableFuture<Answers> answers = call.submit(arguments, from, count);
    return earlier.thenCompose(unused -> answers).thenComposeAsync(this::accept, output.executor());
  }

  @Override
  public CompletableFuture<Void> finish() {
    return schemaSent ? CompletableFuture.completedFuture(null) : release(false);
  }

  private CompletableFuture<Void> accept(Answers answers) {
    if (schemaSent) {
      return send(answers, 0);
    }
    held.add(answers);
    heldRows += answers.size();
    if (heldRows > MOST_HELD_ROWS) {
      throw new UdfException(
          Fault.BAD_REQUEST,
          "a scalar call in this dialect takes at most " + MOST_HELD_ROWS + " rows");
    }
    boolean failed =
        IntStream.range(0, answers.size()).anyMatch(row -> answers.failure(row) != null);
    return failed ? release(true) : CompletableFuture.completedFuture(null);
  }

  private CompletableFuture<Void> release(boolean withErrors) {
    schemaSent = true;
    if (withErrors) {
      fields.add(ERRORS);
    }
    CompletableFuture<Void> sent = output.sendSchema(fields);
    for (Answers answers : held) {
      sent = sent.thenComposeAsync(unused -> send(answers, 0), output.executor());
    }
    held.clear();
    return sent;
  }

  private CompletableFuture<Void> send(Answers answers, int from) {
    int count = answers.rowsWithin(from, MESSAGE_BYTES);
    CompletableFuture<Void> sent =
        output.sendBatch(
            fields,
            count,
            vectors -> {
              answers.write(vectors.get(0), from, count);
              if (vectors.size() > 1) {
                new ColumnWriter(Scalar.VARCHAR, vectors.get(1))
                    .write(count, row -> errorText(answers.failure(from + row)));
              }
            });
    return from + count == answers.size()
        ? sent
        : sent.thenComposeAsync(unused -> send(answers, from + count), output.executor());
  }

  /** Another gateway names the function and its own row itself, and needs the cause alone. */
  private @Nullable String errorText(@Nullable UdfException failure) {
    if (failure == null) {
      return null;
    }
    Throwable cause = failure.getCause();
    return shape == Shape.COLUMN_AND_ERRORS && cause != null
        ? cause.getMessage()
        : failure.getMessage();
  }
}
