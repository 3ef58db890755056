package io.infergate.models.engine;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.LoggerFactory;

/**
 * Tunes glibc's malloc. By default it hands each large block back to the kernel, so every layer of
 * every pass would fault its output in again, page by page.
 */
final class Allocator {
  private static final int M_TOP_PAD = -2;
  private static final int M_MMAP_MAX = -4;
  // A thread's arena grows by heaps of this size, and unmaps an empty one unless padded by as much.
  private static final int HEAP_BYTES = 64 << 20;

  private Allocator() {}

  /** Comes before libtorch loads. */
  static void tune() {
    call("mallopt", M_MMAP_MAX, 0);
    call("mallopt", M_TOP_PAD, HEAP_BYTES);
    if (Files.exists(Path.of("/sys/kernel/mm/transparent_hugepage"))) {
      call("setenv", "THP_MEM_ALLOC_ENABLE", "1", 0); // libtorch then asks for huge pages.
    }
  }

  /** For after work whose scratch memory is unlikely to be used again. */
  static void releaseFreedMemory() {
    call("malloc_trim", 0L);
  }

  private static void call(String function, Object... arguments) {
    try {
      if (Platform.isLinux()) {
        NativeLibrary.getInstance(Platform.C_LIBRARY_NAME)
            .getFunction(function)
            .invokeInt(arguments);
      }
    } catch (LinkageError e) {
      LoggerFactory.getLogger(Allocator.class).debug("Cannot call {}", function, e);
    }
  }
}
