package io.infergate.gateway.call;

import io.infergate.api.Caller;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.function.Form;

/** The one way from an adapter to a function: Arrow in, Arrow out. */
public final class CallPath {
  private final Locator locator;
  private volatile CallObserver observer = CallObserver.NONE;

  public CallPath(Locator locator) {
    this.locator = locator;
  }

  /** A call path that reads no location. */
  public CallPath() {
    this(
        (location, caller) -> {
          throw new UdfException(Fault.BAD_INPUT, "no location can be read here");
        });
  }

  /** Starts a call that fails with its first bad row, unless the form is a {@code try_} twin. */
  public Call open(Form form, Caller caller) {
    return open(form, caller, FailurePolicy.FAIL_CALL);
  }

  /** Starts a call that leaves bad rows to the adapter, through {@link Answers#failure}. */
  public Call openReporting(Form form, Caller caller) {
    return open(form, caller, FailurePolicy.REPORT_ROW);
  }

  /** Replaces the observer, for the calls that are opened from now on. */
  public void observe(CallObserver newObserver) {
    observer = newObserver;
  }

  private Call open(Form form, Caller caller, FailurePolicy strict) {
    observer.opened(form);
    return new Call(
        form, caller, form.lenient() ? FailurePolicy.SKIP_ROW : strict, observer, locator);
  }
}
