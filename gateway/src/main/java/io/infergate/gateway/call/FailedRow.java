package io.infergate.gateway.call;

import io.infergate.api.UdfException;
import java.util.Arrays;
import java.util.Optional;

/** Travels with a failure of one row, for adapters that report its parts and not its sentence. */
public final class FailedRow extends Exception {
  private static final long serialVersionUID = 1L;

  private final long number;
  private final UdfException bare;

  FailedRow(long number, UdfException bare) {
    super("row " + number, null, false, false);
    this.number = number;
    this.bare = bare;
  }

  /** Empty unless a {@link Call} has put this failure down to a row. */
  public static Optional<FailedRow> of(UdfException failure) {
    return Arrays.stream(failure.getSuppressed())
        .filter(FailedRow.class::isInstance)
        .map(FailedRow.class::cast)
        .findFirst();
  }

  /** Counted from 1. */
  public long number() {
    return number;
  }

  /** The failure without the function's name or the row. */
  public UdfException bare() {
    return bare;
  }
}
