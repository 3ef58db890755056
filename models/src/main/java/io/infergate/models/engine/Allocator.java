package io.infergate.models.engine;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Tunes glibc's malloc. By default it hands each large block back to the kernel, so every layer of
 * every pass would fault its output in again, page by page.
 */
final class Allocator {
  private static final int M_TOP_PAD = -2;
  private static final int M_MMAP_MAX = -4;
  // A thread's arena grows by heaps of this size, and unmaps an empty one unless padded by as much.
  private static final int HEAP_BYTES = 64 << 20;
  private static final long SLACK_BYTES = 150 << 20;
  private static final Pattern RESIDENT = Pattern.compile("RssAnon:\\s*(\\d+) kB");

  private static long leanBytes;

  private Allocator() {}

  /** Comes before libtorch loads. */
  static void tune() {
    Libc.call("mallopt", M_MMAP_MAX, 0);
    Libc.call("mallopt", M_TOP_PAD, HEAP_BYTES);
    if (Files.exists(Path.of("/sys/kernel/mm/transparent_hugepage"))) {
      Libc.call("setenv", "THP_MEM_ALLOC_ENABLE", "1", 0); // libtorch then asks for huge pages.
    }
  }

  /** For after work whose scratch memory is unlikely to be used again. */
  static synchronized void releaseFreedMemory() {
    Libc.call("malloc_trim", 0L);
    leanBytes = residentBytes();
  }

  /**
   * For after a pass. Pictures differ in size, so the blocks that one leaves behind may not fit the
   * next, and pile up. Releasing them after every pass would cost a twentieth of its time.
   */
  static synchronized void releaseIfSwollen() {
    long resident = residentBytes();
    leanBytes = Math.min(leanBytes, resident);
    if (resident > leanBytes + SLACK_BYTES) {
      releaseFreedMemory();
    }
  }

  private static long residentBytes() {
    try {
      Matcher line = RESIDENT.matcher(Files.readString(Path.of("/proc/self/status"), ISO_8859_1));
      return line.find() ? Long.parseLong(line.group(1)) << 10 : 0;
    } catch (IOException e) {
      return 0; // Not Linux, so there is nothing to tune.
    }
  }
}
