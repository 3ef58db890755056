package io.infergate.gateway.numaflow;

import com.google.protobuf.ByteString;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.call.FailedRow;
import io.infergate.gateway.config.Config.Numaflow.Mode;
import io.infergate.gateway.numaflow.MessageCounts.Outcome;
import io.infergate.gateway.numaflow.MessageReader.Input;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One message's way from its value to its last response. Each step starts when the one before has
 * completed, so the state needs no lock.
 */
final class Answer {
  private static final long FIRST_RETRY_MILLIS = 20;
  private static final long LONGEST_RETRY_MILLIS = 2000;
  private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

  /** What the messages of one stream share. */
  record Shared(
      Mapping mapping, MessageCounts counts, Calls calls, Outbox outbox, Executor sequence) {}

  private final Shared shared;
  private final MapRequest request;
  private final boolean streams;
  private final long startNanos = System.nanoTime();
  private final CompletableFuture<Void> sent = new CompletableFuture<>();
  private ByteString held = ByteString.EMPTY;
  private long results;
  private long toSkip;

  Answer(Shared shared, MapRequest request) {
    this.shared = shared;
    this.request = request;
    this.streams = shared.mapping().mode() == Mode.STREAM;
  }

  /** Fails only with a fault that is not the message's own. */
  CompletableFuture<Void> start() {
    attempt(shared.sequence(), FIRST_RETRY_MILLIS);
    return sent;
  }

  private void attempt(Executor when, long retryMillis) {
    var unused =
        DONE.thenComposeAsync(ready -> call(), when)
            .whenComplete((done, failure) -> settle(failure, retryMillis));
  }

  private CompletableFuture<Void> call() {
    Input input = shared.mapping().reader().read(request.value());
    return shared.calls().forEachRow(input.arguments(), rows -> take(input, rows));
  }

  private CompletableFuture<Void> take(Input input, List<?> rows) {
    CompletableFuture<Void> room = DONE;
    for (Object row : rows) {
      if (toSkip > 0) {
        toSkip--;
        continue;
      }
      ByteString result = shared.mapping().writer().write(request, input.kept(), row).orElse(null);
      if (result == null) {
        continue;
      }
      if (!MapResult.fits(request, (long) held.size() + result.size())) {
        throw tooLarge();
      }
      results++;
      if (streams) {
        room = respond(result);
      } else {
        held = held.concat(result);
      }
    }
    return room;
  }

  private void settle(@Nullable Throwable failure, long retryMillis) {
    UdfException cause = failure == null ? null : UdfException.from(failure, Fault.INTERNAL);
    // One dead link must not hold up the vertex for ever, so its retries end.
    boolean mayPass =
        cause != null && cause.fault() == Fault.UNREACHABLE && retryMillis < LONGEST_RETRY_MILLIS;
    if (mayPass || (cause != null && cause.fault() == Fault.OVERLOAD)) {
      retry(retryMillis);
      return;
    }
    Relay.relay(DONE.thenCompose(unused -> finish(cause)), sent);
  }

  /** The message keeps its place in the window meanwhile, which is what pushes back. */
  private void retry(long millis) {
    held = ByteString.EMPTY;
    // Rows already sent come again. Another run of a volatile function may give different ones.
    results = streams && shared.mapping().form().function().traits().deterministic() ? results : 0;
    toSkip = results;
    attempt(
        CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS, shared.sequence()),
        Math.min(2 * millis, LONGEST_RETRY_MILLIS));
  }

  private CompletableFuture<Void> finish(@Nullable UdfException failure) {
    Outcome outcome = failure != null ? Outcome.ERROR : results == 0 ? Outcome.DROPPED : Outcome.OK;
    if (failure != null) {
      if (!failure.fault().isOfRow() && failure.fault() != Fault.UNREACHABLE) {
        throw failure;
      }
      UdfException cause = FailedRow.of(failure).map(FailedRow::bare).orElse(failure);
      held = MapResult.error(request, shared.mapping().form().name(), cause);
    } else if (results == 0) {
      held = MapResult.drop(request);
    }
    shared.counts().add(outcome, System.nanoTime() - startNanos);
    CompletableFuture<Void> last = held.isEmpty() ? DONE : respond(held);
    // Numaflow ignores results on the response that ends a message's stream.
    return streams ? respond(Wire.field(Wire.STATUS, Wire.TRUE)) : last;
  }

  private CompletableFuture<Void> respond(ByteString fields) {
    return shared.outbox().send(fields.concat(Wire.field(Wire.ID, request.id())));
  }

  private UdfException tooLarge() {
    String what = streams ? "a row is" : "its rows together are";
    String advice = streams ? "" : "; stream mode sends each by itself";
    return new UdfException(
        Fault.FUNCTION,
        what + " over Numaflow's limit of " + Wire.MOST_MEBIBYTES + " MiB" + advice);
  }
}
