package io.infergate.gateway.sql.duckdb;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import io.infergate.gateway.sql.duckdb.CApi.Handle;
import java.io.ByteArrayOutputStream;

/** Files as a running statement sees them, with DuckDB's paths, settings and extensions. */
public final class FileSystem {
  private static final int READ_FLAG = 1;
  private static final long BUFFER_BYTES = 1 << 18;

  private final Pointer context;

  FileSystem(Pointer context) {
    this.context = context;
  }

  public byte[] read(String path) {
    Pointer files = CApi.borrow("context_get_file_system", context);
    try (Handle options = CApi.own("file_open_options", "file_open_options_create", files);
        Memory buffer = new Memory(BUFFER_BYTES)) {
      CApi.call("file_open_options_set_flag", options, READ_FLAG);
      try (Handle file = CApi.own("file", "file_system_open", files, path, options)) {
        ByteArrayOutputStream content = new ByteArrayOutputStream(0);
        for (long count; (count = CApi.number("file_read", file, buffer, BUFFER_BYTES)) > 0; ) {
          content.writeBytes(buffer.getByteArray(0, (int) count));
        }
        return content.toByteArray();
      }
    }
  }
}
