package io.infergate.gateway.numaflow;

import io.infergate.api.Caller;
import io.infergate.api.UdfException;
import io.infergate.gateway.call.Answers;
import io.infergate.gateway.call.Call;
import io.infergate.gateway.call.CallPath;
import io.infergate.gateway.function.Body;
import io.infergate.gateway.function.Form;
import io.infergate.gateway.function.Result.Cardinality;
import io.infergate.gateway.json.Arguments;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Puts one stream's messages on the call path.
 *
 * <p>Each goes by itself, so that a slow one delays no other; the models batch whatever is in
 * flight. Only a whole-batch function gets the messages that arrived together in one call.
 *
 * <p>Each call has a caller of its own. A location is checked once per caller, and a stream lasts
 * for days.
 */
final class Calls {
  /** Takes some of a message's rows. The next are read when its future completes. */
  interface Sink extends Function<List<?>, CompletableFuture<Void>> {}

  private record Group(List<@Nullable Object[]> rows, CompletableFuture<Answers> answers) {}

  private final Form named;
  private final CallPath callPath;
  private final Caller client;
  private final Executor sequence;
  private final Set<Caller> atWork = ConcurrentHashMap.newKeySet();
  private final Map<Integer, Group> gatheringByArity = new HashMap<>();

  /** {@code sequence} runs one task at a time, and {@link #forEachRow} must be called on it. */
  Calls(Form named, CallPath callPath, Caller client, Executor sequence) {
    this.named = named;
    this.callPath = callPath;
    this.client = client;
    this.sequence = sequence;
  }

  CompletableFuture<Void> forEachRow(@Nullable Object[] arguments, Sink sink) {
    if (named.function().result().cardinality() == Cardinality.STREAM) {
      return stream(arguments, sink);
    }
    Group group = gatheringByArity.get(arguments.length);
    boolean isFirst = group == null;
    if (group == null) {
      group = new Group(new ArrayList<>(), new CompletableFuture<>());
      gatheringByArity.put(arguments.length, group);
    }
    int row = group.rows().size();
    group.rows().add(arguments);
    if (named.function().body() instanceof Body.PerRow) {
      submit(arguments.length);
    } else if (isFirst) {
      sequence.execute(() -> submit(arguments.length));
    }
    return group.answers().thenCompose(answers -> sink.apply(rows(answers.outcome(row))));
  }

  /** Drops the work in progress, once the client has left. From any thread. */
  void abandon() {
    atWork.forEach(Caller::leave);
  }

  /** A row at a time, since a larger page would hold one back while it waits for the next. */
  private CompletableFuture<Void> stream(@Nullable Object[] arguments, Sink sink) {
    Caller caller = enter();
    Call call = callPath.open(form(arguments.length), caller);
    return call.submitForRows(Arguments.columns(List.<Object[]>of(arguments), arguments.length), 1)
        .thenCompose(pages -> pages.forEach(1, page -> sink.apply(page.values())))
        .whenComplete(
            (done, failure) -> {
              call.close();
              atWork.remove(caller);
            });
  }

  private void submit(int arity) {
    Group group = Objects.requireNonNull(gatheringByArity.remove(arity));
    Caller caller = enter();
    Relay.relay(
        callPath
            .openReporting(form(arity), caller)
            .submit(Arguments.columns(group.rows(), arity), group.rows().size())
            .whenComplete((answers, failure) -> atWork.remove(caller)),
        group.answers());
  }

  private Caller enter() {
    Caller caller = new Caller();
    atWork.add(caller);
    if (client.hasLeft()) {
      caller.leave();
    }
    return caller;
  }

  private List<?> rows(@Nullable Object outcome) {
    if (outcome instanceof UdfException failure) {
      throw failure;
    }
    if (!named.function().result().isRows()) {
      return Collections.singletonList(outcome);
    }
    return outcome == null ? List.of() : (List<?>) outcome;
  }

  private Form form(int arity) {
    return new Form(named.function(), arity, named.lenient());
  }
}
