package io.infergate.gateway.http;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.protobuf.ByteString;
import io.infergate.gateway.call.Answers;
import io.infergate.gateway.call.Call;
import io.infergate.gateway.call.RowPages;
import io.infergate.gateway.function.Lane;
import io.infergate.gateway.function.Result;
import io.infergate.gateway.json.Arguments;
import io.infergate.gateway.json.JsonDocuments;
import io.infergate.gateway.json.ValueWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Builds {@code {"results": [...]}}, whole, so that a late failure still decides the status. Rows
 * are read a page at a time, so that an endless stream meets the size limit and not the heap's.
 */
final class Results {
  private static final int PAGE_ROWS = 8192;

  private final Result result;
  private final Lease lease;
  private final ByteString.Output bytes = ByteString.newOutput();
  private final JsonGenerator json = JsonDocuments.generator(bytes);
  private long leased;
  private long arraysOpened;

  Results(Result result, Lease lease) {
    this.result = result;
    this.lease = lease;
  }

  CompletableFuture<ByteString> of(Call call, RequestBody.Rows input) {
    int count = input.rows().size();
    List<@Nullable Object[]> columns = Arguments.columns(input.rows(), input.arity());
    write(
        json -> {
          json.writeStartObject();
          json.writeArrayFieldStart("results");
        });
    CompletableFuture<Void> written =
        result.isRows()
            ? call.submitForRows(columns, count)
                .thenCompose(pages -> pages.forEach(PAGE_ROWS, this::addPage))
                .thenRun(() -> openArrays(count))
            : call.submit(columns, count).thenAcceptAsync(this::addValues, Lane.THREADS);
    return written.thenApply(
        unused -> {
          write(JsonGenerator::close); // Which ends the arrays and the object.
          return bytes.toByteString();
        });
  }

  private void addValues(Answers answers) {
    for (int row = 0; row < answers.size(); row++) {
      add(answers.outcome(row));
    }
  }

  private CompletableFuture<Void> addPage(RowPages.Page page) {
    for (int i = 0; i < page.size(); i++) {
      openArrays(page.inputRows().get(i) + 1);
      add(page.values().get(i));
    }
    return CompletableFuture.completedFuture(null);
  }

  /** Each input row has an array, which stays empty if it gives no rows. */
  private void openArrays(long count) {
    for (; arraysOpened < count; arraysOpened++) {
      if (arraysOpened > 0) {
        write(JsonGenerator::writeEndArray);
      }
      write(JsonGenerator::writeStartArray);
    }
  }

  private void add(@Nullable Object value) {
    write(json -> ValueWriter.write(result.type(), value, json));
  }

  private void write(JsonDocuments.Writing writing) {
    try {
      writing.to(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (bytes.size() > leased) {
      lease.checkSize("the results are", bytes.size());
      lease.grow(bytes.size() - leased);
      leased = bytes.size();
    }
  }
}
