package io.infergate.gateway.flight;

import io.infergate.gateway.arrow.ColumnWriter;
import io.infergate.gateway.call.Call;
import io.infergate.gateway.call.RowPages;
import io.infergate.gateway.type.SqlType.Scalar;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Any number of rows per input row, each with that row's index in the whole exchange. A page is
 * read only when the one before has been sent, so a slow client slows a stream down.
 */
record TableReply(Call call, Output output, List<Field> fields) implements Reply {
  private static final int PAGE_ROWS = 8192;

  @Override
  public CompletableFuture<Void> begin() {
    return output.sendSchema(fields);
  }

  @Override
  public CompletableFuture<Void> answer(
      List<FieldVector> arguments, int from, int count, CompletableFuture<Void> earlier) {
    CompletableFuture<RowPages> pages = call.submitForRows(arguments, from, count);
    return earlier
        .thenCompose(unused -> pages)
        .thenCompose(rows -> rows.forEach(PAGE_ROWS, this::sendInTurn));
  }

  private CompletableFuture<Void> sendInTurn(RowPages.Page page) {
    return CompletableFuture.completedFuture(page).thenComposeAsync(this::send, output.executor());
  }

  private CompletableFuture<Void> send(RowPages.Page page) {
    return output.sendBatch(
        fields,
        page.size(),
        vectors -> {
          new ColumnWriter(Scalar.INT, vectors.get(0))
              .write(page.size(), row -> Math.toIntExact(page.inputRows().get(row)));
          page.write(vectors.get(1));
        });
  }
}
