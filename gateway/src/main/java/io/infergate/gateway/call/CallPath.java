package io.infergate.gateway.call;

import io.infergate.api.Caller;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.function.Form;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** The one way from an adapter to a function: Arrow in, Arrow out. */
public final class CallPath {
  private final Map<String, LongAdder> skippedRows = new ConcurrentHashMap<>();
  private final Locator locator;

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

  /** How many rows a {@code try_} function has skipped since the process started. */
  public long skippedRows(String name) {
    return counter(name).sum();
  }

  private Call open(Form form, Caller caller, FailurePolicy strict) {
    FailurePolicy policy = form.lenient() ? FailurePolicy.SKIP_ROW : strict;
    return new Call(form, caller, policy, new SkippedRows(counter(form.name())), locator);
  }

  private LongAdder counter(String name) {
    return skippedRows.computeIfAbsent(name, unused -> new LongAdder());
  }
}
