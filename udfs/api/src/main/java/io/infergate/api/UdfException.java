package io.infergate.api;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** A failure whose message is written for the person who ran the query. */
public final class UdfException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Fault fault;

  public UdfException(Fault fault, String message) {
    this(fault, message, null);
  }

  public UdfException(Fault fault, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.fault = fault;
  }

  /**
   * The failure behind a future's wrappers. One that is no {@code UdfException} is put down to
   * {@code otherwise}.
   */
  public static UdfException from(Throwable failure, Fault otherwise) {
    Throwable cause = failure;
    while ((cause instanceof CompletionException || cause instanceof ExecutionException)
        && cause.getCause() != null) {
      cause = cause.getCause();
    }
    if (cause instanceof UdfException known) {
      return known;
    }
    if (cause instanceof CancellationException) {
      return new UdfException(Fault.CANCELLED, "the call was cancelled", cause);
    }
    // Running out of memory or missing a class says nothing about the row at hand.
    boolean ofProcess = cause instanceof OutOfMemoryError || cause instanceof LinkageError;
    return new UdfException(ofProcess ? Fault.INTERNAL : otherwise, cause.toString(), cause);
  }

  public Fault fault() {
    return fault;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
