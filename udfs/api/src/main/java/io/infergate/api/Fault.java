package io.infergate.api;

/** Why a call failed. It decides the status on the wire, and what a {@code try_} twin absorbs. */
public enum Fault {
  /** An argument is unusable, such as a corrupt image. */
  BAD_INPUT(true),
  /** The function threw, or returned what its type cannot hold. */
  FUNCTION(true),
  /** The request itself is wrong, such as the number or types of its arguments. */
  BAD_REQUEST(false),
  /** No function has that name. */
  UNKNOWN_FUNCTION(false),
  /** A checkpoint is missing, damaged or unsupported. */
  MODEL_UNAVAILABLE(false),
  /** There is no room for the work now; it may succeed later. */
  OVERLOAD(false),
  /** The storage that a row names does not answer. The row itself may be good. */
  UNREACHABLE(false),
  /** The function ran past its timeout. */
  TIMEOUT(false),
  /** The caller left. */
  CANCELLED(false),
  /** The gateway, or a function's contract with it, is broken. */
  INTERNAL(false);

  private final boolean ofRow;

  Fault(boolean ofRow) {
    this.ofRow = ofRow;
  }

  /** Whether it concerns one row alone, so that a {@code try_} twin skips the row and goes on. */
  public boolean isOfRow() {
    return ofRow;
  }
}
