package io.infergate.gateway.server;

import io.infergate.api.UdfException;
import io.infergate.gateway.config.Config;
import io.infergate.gateway.grpc.GrpcCall;
import io.infergate.gateway.grpc.GrpcReplies;
import io.infergate.gateway.grpc.GrpcStatus;
import io.infergate.gateway.limit.Budget;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Lets gRPC calls in while the budget allows, and ends those whose clients have stopped moving. */
final class Admission {
  /** A pause is a client's own affair, until others need what it holds. */
  private static final Duration STALL_UNDER_PRESSURE = Duration.ofSeconds(30);

  private final Config.Limits limits;
  private final Budget budget;
  private final Set<GrpcCall> calls = ConcurrentHashMap.newKeySet();

  Admission(Config.Limits limits, Budget budget) {
    this.limits = limits;
    this.budget = budget;
  }

  /** Empty if the request has been refused. */
  Optional<GrpcCall> admit(HttpServerRequest request) {
    try {
      budget.calls().enter();
    } catch (UdfException refusal) {
      GrpcReplies.end(request.response(), GrpcStatus.UNAVAILABLE, refusal.getMessage());
      return Optional.empty();
    }
    GrpcCall call = new GrpcCall(request, budget.memory(), limits.messageMib());
    calls.add(call);
    var unused = call.ended().thenRun(() -> calls.remove(call)).thenRun(budget.calls()::leave);
    return Optional.of(call);
  }

  void endStalledCalls() {
    Duration usual = Duration.ofSeconds(limits.stallSeconds());
    boolean pressed =
        budget.memory().isExhausted() || budget.calls().isFull() || budget.rows().isFull();
    boolean hurry = pressed && usual.compareTo(STALL_UNDER_PRESSURE) > 0;
    calls.forEach(call -> call.endIfStalled(hurry ? STALL_UNDER_PRESSURE : usual));
  }
}
