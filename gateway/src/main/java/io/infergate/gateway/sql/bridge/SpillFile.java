package io.infergate.gateway.sql.bridge;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.arrow.ArrowTypes;
import io.infergate.gateway.arrow.ColumnReader;
import io.infergate.gateway.arrow.ColumnWriter;
import io.infergate.gateway.type.SqlType;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.jspecify.annotations.Nullable;

/** Pages of values in a temporary file. Those read back stay in memory while there is room. */
final class SpillFile implements AutoCloseable {
  private @Nullable FileChannel file;

  /** Writes a page, with NULL for each failure, and gives the way to read it. */
  synchronized Supplier<@Nullable Object[]> write(SqlType type, @Nullable Object[] outcomes) {
    try (BufferAllocator allocator = new RootAllocator();
        FieldVector vector = vector(type, allocator)) {
      new ColumnWriter(type, vector)
          .write(outcomes.length, i -> outcomes[i] instanceof UdfException ? null : outcomes[i]);
      long offset = file().size();
      try (ArrowRecordBatch batch =
          new VectorUnloader(VectorSchemaRoot.of(vector)).getRecordBatch()) {
        MessageSerializer.serialize(new WriteChannel(file().position(offset)), batch);
      }
      return new Page(type, offset);
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  @Override
  public synchronized void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  private synchronized @Nullable Object[] read(SqlType type, long offset) {
    try (BufferAllocator allocator = new RootAllocator();
        FieldVector vector = vector(type, allocator);
        ArrowRecordBatch batch =
            MessageSerializer.deserializeRecordBatch(
                new ReadChannel(file().position(offset)), allocator)) {
      new VectorLoader(VectorSchemaRoot.of(vector)).load(batch);
      return new ColumnReader("a kept value", type, vector).read(0, batch.getLength());
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  private FileChannel file() throws IOException {
    if (file == null) {
      file =
          FileChannel.open(Files.createTempFile("infergate", null), READ, WRITE, DELETE_ON_CLOSE);
    }
    return file;
  }

  private static FieldVector vector(SqlType type, BufferAllocator allocator) {
    return new ArrowTypes().field("value", type, true).createVector(allocator);
  }

  private static UdfException unusable(IOException cause) {
    return new UdfException(Fault.OVERLOAD, "cannot use a temporary file: " + cause, cause);
  }

  private final class Page implements Supplier<@Nullable Object[]> {
    private final SqlType type;
    private final long offset;
    private volatile SoftReference<@Nullable Object[]> loaded = new SoftReference<>(null);

    Page(SqlType type, long offset) {
      this.type = type;
      this.offset = offset;
    }

    @Override
    public @Nullable Object[] get() {
      @Nullable Object[] values = loaded.get();
      if (values == null) {
        values = read(type, offset);
        loaded = new SoftReference<>(values);
      }
      return values;
    }
  }
}
