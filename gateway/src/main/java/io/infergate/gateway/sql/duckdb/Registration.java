package io.infergate.gateway.sql.duckdb;

import com.sun.jna.Callback;
import com.sun.jna.CallbackThreadInitializer;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import io.infergate.gateway.sql.duckdb.CApi.Handle;
import io.infergate.gateway.sql.duckdb.ScalarFunction.Argument;
import java.util.Objects;

/** One function in DuckDB's catalogue. It keeps the callbacks alive. */
final class Registration {
  // From DUCKDB_V2_FUNCTION_PROPERTY_VALUE. A value's key is its upper bytes.
  private static final int CONSISTENT = 0x10000;
  private static final int VOLATILE = 0x10001;
  private static final int SEES_NULLS = 0x10101;
  private static final int FALLIBLE = 0x10201;
  private static final int STANDARD_PARAMETER = 1;

  /** Keeps DuckDB's threads attached to the JVM between calls. */
  private static final CallbackThreadInitializer ATTACHED =
      new CallbackThreadInitializer(true, false, "duckdb");

  /** {@code duckdb_v2_scalar_function_exec_callback_fn}. */
  public interface Execute extends Callback {
    void invoke(Pointer info, Pointer context, Pointer errorSlot);
  }

  private final ScalarFunction function;
  private final Execute execute = this::execute;

  Registration(ScalarFunction function, Handle connection, Pointer factory) {
    this.function = function;
    try (Handles handles = new Handles()) {
      Handle scalar = handles.add(CApi.own("scalar_function", "scalar_function_create", factory));
      CApi.call("scalar_function_set_name", scalar, function.name());
      Pointer docs = CApi.borrow("scalar_function_get_docs", scalar);
      CApi.call("function_docs_set_description", docs, function.description());
      Pointer signature = CApi.borrow("scalar_function_get_signature", scalar);
      for (Argument argument : function.arguments()) {
        Handle type = handles.add(CApi.type(factory, argument.type()));
        String name = argument.name();
        CApi.call(
            "function_signature_add_parameter", signature, name, type, null, STANDARD_PARAMETER);
      }
      Handle result = handles.add(CApi.type(factory, function.resultType()));
      CApi.call("function_signature_set_return_type", signature, result);
      // An infallible function may be run on a column's whole dictionary, filtered rows included.
      int stability = function.isVolatile() ? VOLATILE : CONSISTENT;
      for (int value : new int[] {stability, SEES_NULLS, FALLIBLE}) {
        CApi.call("scalar_function_set_property", scalar, value & ~0xff, value);
      }
      Native.setCallbackThreadInitializer(execute, ATTACHED);
      CApi.call("scalar_function_set_exec_callback", scalar, execute);
      CApi.call("connection_register_scalar_function", connection, scalar);
    }
  }

  private void execute(Pointer info, Pointer context, Pointer errorSlot) {
    try (Invocation invocation = new Invocation(function, info, context)) {
      function.body().accept(invocation);
      invocation.finish();
    } catch (Throwable failure) {
      CApi.report(errorSlot, Objects.toString(failure.getMessage(), failure.toString()));
    }
  }
}
