package io.infergate.gateway.sql.duckdb;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import io.infergate.gateway.sql.duckdb.CApi.Handle;
import io.infergate.gateway.sql.duckdb.ScalarFunction.Argument;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.arrow.c.ArrowArray;
import org.apache.arrow.c.ArrowSchema;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * One chunk of a function's rows, as Arrow. Arguments are taken and results given in pieces, since
 * a chunk of 2,048 photos can be larger than the heap, and than one Arrow vector.
 */
public final class Invocation implements AutoCloseable {
  private static final BufferAllocator ALLOCATOR = new RootAllocator();

  /** The guess for blobs inside a list or a struct, which are not measured. */
  private static final long NESTED_BLOB_BYTES = 1 << 18;

  private final List<Argument> parameters;
  private final Pointer info;
  private final Pointer context;
  private final Pointer factory;
  private final int size;
  private final Handles handles = new Handles();
  private @Nullable Handle importer;
  private @Nullable Handle results;

  Invocation(ScalarFunction function, Pointer info, Pointer context) {
    this.parameters = function.arguments();
    this.info = info;
    this.context = context;
    this.factory = CApi.borrow("context_get_factory", context);
    this.size = (int) CApi.number("scalar_function_exec_get_row_count", info);
  }

  public int size() {
    return size;
  }

  public FileSystem files() {
    return new FileSystem(context);
  }

  /** Roughly how many bytes each row's arguments take. */
  public long[] weights() {
    long[] weights = new long[size];
    for (int i = 0; i < parameters.size(); i++) {
      String type = parameters.get(i).type();
      if (type.equals("BLOB") || type.equals("VARCHAR")) {
        Strings strings = new Strings(argument(i));
        Arrays.setAll(weights, row -> weights[row] + strings.length(row));
      } else if (type.contains("BLOB")) {
        Arrays.setAll(weights, row -> weights[row] + NESTED_BLOB_BYTES);
      }
    }
    return weights;
  }

  /** A copy of some rows' arguments, for the caller to close. */
  public VectorSchemaRoot arguments(int from, int count) {
    if (parameters.isEmpty()) {
      return VectorSchemaRoot.of();
    }
    try (Handles own = new Handles();
        Memory names = new Memory(16L * parameters.size());
        ArrowSchema schema = ArrowSchema.allocateNew(ALLOCATOR);
        ArrowArray array = ArrowArray.allocateNew(ALLOCATOR)) {
      List<Handle> types = new ArrayList<>();
      for (int i = 0; i < parameters.size(); i++) {
        types.add(own.add(CApi.own("logical_type", "vector_get_logical_type", argument(i))));
      }
      Handle chunk = own.add(CApi.chunk(factory, types));
      for (int i = 0; i < parameters.size(); i++) {
        CApi.call("vector_reference", CApi.vector(chunk, i), argument(i));
        CApi.slice(CApi.vector(chunk, i), from, count);
      }
      names.clear();
      Object[] columns = {context, CApi.pointers(types), names, (long) types.size(), 0L};
      Handle exporter = own.add(CApi.own("arrow_exporter", "arrow_exporter_create", columns));
      CApi.call("arrow_exporter_append", exporter, CApi.pointers(List.of(chunk)), false, true);
      CApi.call("arrow_exporter_get_schema", exporter, new Pointer(schema.memoryAddress()));
      CApi.call("arrow_exporter_next_array", exporter, new Pointer(array.memoryAddress()));
      return Data.importVectorSchemaRoot(ALLOCATOR, array, schema, null);
    }
  }

  /** Gives the results of the next rows, which {@code fill} writes into an empty vector. */
  public void answer(Field field, Consumer<FieldVector> fill) {
    Handle to = importer(field);
    try (FieldVector vector = field.createVector(ALLOCATOR);
        ArrowArray array = ArrowArray.allocateNew(ALLOCATOR)) {
      fill.accept(vector);
      Data.exportVectorSchemaRoot(ALLOCATOR, VectorSchemaRoot.of(vector), null, array);
      try {
        CApi.call("arrow_importer_append", to, new Pointer(array.memoryAddress()), false, false);
        // The importer gathers pieces, and gives a chunk only when it has every row.
        results = CApi.next("data_chunk", "arrow_importer_next_chunk", to);
        if (results != null) {
          handles.add(results);
        }
      } finally {
        array.release();
      }
    }
  }

  void finish() {
    if (size > 0) {
      Pointer source = CApi.vector(Objects.requireNonNull(results, "a row got no answer"), 0);
      CApi.cast(factory, source, CApi.borrow("scalar_function_exec_get_result", info));
    }
  }

  @Override
  public void close() {
    handles.close();
  }

  private Handle importer(Field field) {
    if (importer == null) {
      try (ArrowSchema schema = ArrowSchema.allocateNew(ALLOCATOR)) {
        Data.exportSchema(ALLOCATOR, new Schema(List.of(field)), null, schema);
        try {
          Object[] shape = {context, new Pointer(schema.memoryAddress()), (long) size};
          importer = handles.add(CApi.own("arrow_importer", "arrow_importer_create", shape));
        } finally {
          schema.release();
        }
      }
    }
    return importer;
  }

  private Pointer argument(int index) {
    return CApi.borrow("scalar_function_exec_get_arg", info, (long) index);
  }
}
