package io.infergate.gateway.location;

import com.google.common.io.ByteStreams;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file, opened for reading.
 *
 * @param length in bytes, or negative if it is not known yet
 * @param version changes whenever the content does; null if its source cannot promise that
 */
record Content(InputStream bytes, long length, @Nullable String version) implements Closeable {
  void copyTo(OutputStream sink, long mostBytes) throws IOException {
    if (length > mostBytes
        || ByteStreams.limit(bytes, mostBytes + 1).transferTo(sink) > mostBytes) {
      throw Location.unusable("it is over the limit of " + (mostBytes >> 20) + " MiB");
    }
  }

  @Override
  public void close() throws IOException {
    bytes.close();
  }
}
