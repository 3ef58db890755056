package io.infergate.gateway.grpc;

import io.infergate.api.Fault;

/** The gRPC status codes that the gateway sends. */
public enum GrpcStatus {
  OK(0),
  CANCELLED(1),
  INVALID_ARGUMENT(3),
  DEADLINE_EXCEEDED(4),
  NOT_FOUND(5),
  UNIMPLEMENTED(12),
  INTERNAL(13),
  UNAVAILABLE(14),
  UNAUTHENTICATED(16);

  final int code;

  GrpcStatus(int code) {
    this.code = code;
  }

  static GrpcStatus of(Fault fault) {
    return switch (fault) {
      case BAD_INPUT, BAD_REQUEST -> INVALID_ARGUMENT;
      case UNKNOWN_FUNCTION -> NOT_FOUND;
      case OVERLOAD, UNREACHABLE, MODEL_UNAVAILABLE -> UNAVAILABLE;
      case TIMEOUT -> DEADLINE_EXCEEDED;
      case CANCELLED -> CANCELLED;
      case FUNCTION, INTERNAL -> INTERNAL;
    };
  }
}
