package io.infergate.gateway.sql.bridge;

import io.infergate.api.Caller;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.call.Call;
import io.infergate.gateway.call.CallPath;
import io.infergate.gateway.function.Form;
import io.infergate.gateway.sql.duckdb.SqlException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** All that the function calls of one statement share. DuckDB's threads use it at once. */
public final class Execution implements AutoCloseable {
  private static final long CANCEL_POLL_MILLIS = 50;

  private final CallPath callPath;
  private final Caller caller = new Caller();
  private final Map<String, Call> calls = new ConcurrentHashMap<>();
  private final Map<Long, AtomicLong> counters = new ConcurrentHashMap<>();
  private final KeptValues kept;
  private final Streams streams = new Streams(this);
  private final LongAdder rowsAnswered = new LongAdder();
  private final AtomicReference<@Nullable UdfException> failure = new AtomicReference<>();
  private volatile @Nullable Thread planner = Thread.currentThread();

  /**
   * Starts a statement.
   *
   * @param residentBytes how much of its kept values to keep off the disk
   */
  public Execution(CallPath callPath, long residentBytes) {
    this.callPath = callPath;
    this.kept = new KeptValues(residentBytes);
  }

  /** Ends planning, during which DuckDB tries calls on constants and forgives their failures. */
  public void planned() {
    planner = null;
    if (caller.hasLeft()) {
      throw new SqlException("the query was cancelled");
    }
  }

  /** How many input rows the functions have answered so far. */
  public long rowsAnswered() {
    return rowsAnswered.sum();
  }

  /** How many rows the {@code try_} functions have skipped, by function and cause. */
  public Map<String, Long> skippedRows() {
    Map<String, Long> skipped = new TreeMap<>();
    calls.forEach(
        (key, call) ->
            call.skippedRows()
                .forEach((cause, n) -> skipped.merge(nameIn(key) + ": " + cause, n, Long::sum)));
    return skipped;
  }

  /** Why the statement stopped, if a function or {@link #cancel} stopped it. */
  public Optional<UdfException> failure() {
    return Optional.ofNullable(failure.get());
  }

  public void cancel() {
    stop(new UdfException(Fault.CANCELLED, "the query was cancelled"));
  }

  @Override
  public void close() {
    caller.leave();
    calls.values().forEach(Call::close);
    kept.close();
  }

  /** DuckDB reports a failure only once its other threads return, so they must stop waiting. */
  void fail(UdfException cause) {
    if (!isPlanning()) {
      stop(cause);
    }
  }

  /** The one call of a form in some role, so that rows are numbered across chunks. */
  Call call(Form form, String role) {
    return calls.computeIfAbsent(key(form, role), unused -> callPath.open(form, caller));
  }

  Call reportingCall(Form form, String role) {
    return calls.computeIfAbsent(key(form, role), unused -> callPath.openReporting(form, caller));
  }

  KeptValues kept() {
    return kept;
  }

  Streams streams() {
    return streams;
  }

  /** Counts rows past a place in the plan, and gives how many passed before. */
  long count(long site, int rows) {
    return counters.computeIfAbsent(site, unused -> new AtomicLong()).getAndAdd(rows);
  }

  void answered(int rows) {
    rowsAnswered.add(rows);
  }

  /** Waits on one of DuckDB's threads, and gives up with the statement even if a function hangs. */
  <T extends @Nullable Object> T await(Future<T> future) {
    while (!caller.hasLeft()) {
      try {
        return future.get(CANCEL_POLL_MILLIS, TimeUnit.MILLISECONDS);
      } catch (TimeoutException stillRunning) {
        // Look at the caller again.
      } catch (ExecutionException e) {
        throw UdfException.from(e, Fault.INTERNAL);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        cancel();
      }
    }
    throw new UdfException(Fault.CANCELLED, "the query was cancelled");
  }

  private void stop(UdfException cause) {
    failure.compareAndSet(null, cause);
    caller.leave();
  }

  private boolean isPlanning() {
    return Thread.currentThread().equals(planner);
  }

  private String key(Form form, String role) {
    return form.name() + "/" + form.arity() + "/" + role + (isPlanning() ? "/planning" : "");
  }

  private static String nameIn(String key) {
    return key.substring(0, key.indexOf('/'));
  }
}
