package io.infergate.gateway.server;

import io.infergate.gateway.config.Config;
import io.infergate.gateway.grpc.GrpcCall;
import io.infergate.gateway.grpc.GrpcStatus;
import io.infergate.gateway.grpc.MessageMemory;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Bounds the gRPC calls in progress, and ends those whose clients have stopped moving. */
final class Admission {
  /** A pause is a client's own affair, until others need what it holds. */
  private static final Duration STALL_UNDER_PRESSURE = Duration.ofSeconds(30);

  private final Config.Limits limits;
  private final MessageMemory memory;
  private final Set<GrpcCall> calls = ConcurrentHashMap.newKeySet();

  Admission(Config.Limits limits, MessageMemory memory) {
    this.limits = limits;
    this.memory = memory;
  }

  /** False if the call has been refused. */
  synchronized boolean admit(GrpcCall call) {
    if (isFull()) {
      call.end(
          GrpcStatus.UNAVAILABLE,
          "limits.calls, which is %d, are in progress; try again".formatted(limits.calls()));
      return false;
    }
    calls.add(call);
    var unused = call.ended().thenRun(() -> calls.remove(call));
    return true;
  }

  int callsInProgress() {
    return calls.size();
  }

  void endStalledCalls() {
    Duration usual = Duration.ofSeconds(limits.stallSeconds());
    boolean hurry = (memory.isExhausted() || isFull()) && usual.compareTo(STALL_UNDER_PRESSURE) > 0;
    calls.forEach(call -> call.endIfStalled(hurry ? STALL_UNDER_PRESSURE : usual));
  }

  private boolean isFull() {
    return calls.size() >= limits.calls();
  }
}
