package io.infergate.gateway.sql.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Function;
import com.sun.jna.Library;
import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import io.infergate.gateway.config.UserFiles;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Calls version 2 of DuckDB's C API, whose functions share one convention: inputs, outputs, a slot
 * for an error, and a status as the result.
 *
 * <p>A {@code String} argument is passed as a {@code duckdb_v2_str}, a {@code long} as an {@code
 * idx_t}, an {@code int} as an enum and a {@link Handle} as its pointer.
 */
final class CApi {
  private static final NativeLibrary LIBRARY =
      NativeLibrary.getInstance(
          LibraryFile.in(UserFiles.cache(System.getenv())).toString(),
          Map.of(Library.OPTION_STRING_ENCODING, UTF_8.name()));

  /** {@code ERROR_QUERY_EXECUTOR}, which SQL's TRY does not swallow. */
  private static final int EXECUTOR_ERROR = 5007;

  private CApi() {}

  /** An object of DuckDB's that is ours to destroy. */
  record Handle(String kind, Pointer pointer) implements AutoCloseable {
    @Override
    public void close() {
      function(kind + "_destroy").invokeInt(new Object[] {new Pointer[] {pointer}});
    }
  }

  static void call(String name, @Nullable Object... arguments) {
    long[] error = {0};
    @Nullable Object[] all = Arrays.copyOf(arguments, arguments.length + 1);
    Arrays.setAll(all, i -> i < arguments.length ? toNative(arguments[i]) : error);
    int status;
    try {
      status = function(name).invokeInt(all);
    } finally {
      Reference.reachabilityFence(all);
    }
    if (status != 0) {
      try (Handle info = new Handle("error_info", new Pointer(error[0]))) {
        long[] text = new long[2];
        function("error_info_get_text").invokeInt(new Object[] {info.pointer(), text});
        throw new SqlException(string(text));
      }
    }
  }

  /** Calls a function whose one output is an index, a count or an enum. */
  static long number(String name, @Nullable Object... inputs) {
    long[] output = {0};
    @Nullable Object[] arguments = Arrays.copyOf(inputs, inputs.length + 1);
    arguments[inputs.length] = output;
    call(name, arguments);
    return output[0];
  }

  /** Calls a function whose one output belongs to its input. */
  static Pointer borrow(String name, @Nullable Object... inputs) {
    return new Pointer(number(name, inputs));
  }

  /** Calls a function whose one output is a new object of this kind. */
  static Handle own(String kind, String name, @Nullable Object... inputs) {
    return new Handle(kind, borrow(name, inputs));
  }

  /** As {@link #own}, for a function that gives nothing at the end of a sequence. */
  static @Nullable Handle next(String kind, String name, Object sequence) {
    long address = number(name, sequence);
    return address == 0 ? null : new Handle(kind, new Pointer(address));
  }

  static Handle type(Pointer factory, String sql) {
    return own("logical_type", "factory_create_type_from_text", factory, sql);
  }

  static String typeText(Pointer type) {
    byte[] text = new byte[(int) number("logical_type_to_text", type, null, 0L) + 1];
    int length = (int) number("logical_type_to_text", type, text, (long) text.length);
    return new String(text, 0, length, UTF_8);
  }

  /** A chunk of empty vectors. */
  static Handle chunk(Pointer factory, List<Handle> types) {
    return own("data_chunk", "data_chunk_create", factory, pointers(types), (long) types.size());
  }

  static Pointer vector(Handle chunk, int column) {
    return borrow("data_chunk_get_vector", chunk, (long) column);
  }

  /** Replaces {@code target} with {@code source}, converted as SQL's CAST would. */
  static void cast(Pointer factory, Pointer source, Pointer target) {
    call("vector_cast", factory, source, target, 0, null, null);
  }

  /** Narrows a vector to some of its rows without copying them, which only version 1 can do. */
  static void slice(Pointer vector, int from, int count) {
    Pointer rows = version1("create_selection_vector").invokePointer(new Object[] {(long) count});
    int[] indices = new int[count];
    Arrays.setAll(indices, i -> from + i);
    version1("selection_vector_get_data_ptr")
        .invokePointer(new Object[] {rows})
        .write(0, indices, 0, count);
    version1("slice_vector").invokeVoid(new Object[] {vector, rows, (long) count});
    version1("destroy_selection_vector").invokeVoid(new Object[] {rows});
  }

  /** Fails the query from within a callback, given the callback's error slot. */
  static void report(Pointer errorSlot, String message) {
    Pointer info = errorSlot.getPointer(0);
    function("error_info_set_code").invokeInt(new Object[] {info, EXECUTOR_ERROR});
    function("error_info_set_text").invokeInt(new Object[] {info, toNative(message)});
  }

  static Pointer[] pointers(List<Handle> handles) {
    return handles.stream().map(Handle::pointer).toArray(Pointer[]::new);
  }

  /** Reads a {@code duckdb_v2_str}: an address and a length. */
  static String string(long[] view) {
    return view[1] == 0
        ? ""
        : new String(new Pointer(view[0]).getByteArray(0, (int) view[1]), UTF_8);
  }

  private static @Nullable Object toNative(@Nullable Object argument) {
    if (argument instanceof String text) {
      byte[] bytes = text.getBytes(UTF_8);
      Memory view = new Memory(16L + bytes.length);
      view.write(0, new long[] {Pointer.nativeValue(view) + 16, bytes.length}, 0, 2);
      view.write(16, bytes, 0, bytes.length);
      return view;
    }
    if (argument instanceof Boolean flag) {
      return flag ? 1 : 0;
    }
    return argument instanceof Handle handle ? handle.pointer() : argument;
  }

  private static Function function(String name) {
    return LIBRARY.getFunction("duckdb_v2_" + name);
  }

  private static Function version1(String name) {
    return LIBRARY.getFunction("duckdb_" + name);
  }
}
