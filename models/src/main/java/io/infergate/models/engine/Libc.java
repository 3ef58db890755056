package io.infergate.models.engine;

import com.sun.jna.Function;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import org.slf4j.LoggerFactory;

/** glibc, for adjustments that are welcome but not vital. Where it is missing, nothing happens. */
final class Libc {
  private Libc() {}

  static void call(String function, Object... arguments) {
    attempt(() -> function(function).invokeInt(arguments));
  }

  /**
   * Makes the process end without running C++ destructors. They would pull libtorch from under a
   * pass that is still running, and turn Ctrl-C into a crash. Exit handlers run newest first, so
   * this must come late.
   */
  static void skipDestructorsAtExit() {
    attempt(() -> call("on_exit", function("_exit"), Pointer.createConstant(0)));
  }

  private static Function function(String name) {
    return NativeLibrary.getInstance(Platform.C_LIBRARY_NAME).getFunction(name);
  }

  private static void attempt(Runnable work) {
    try {
      if (Platform.isLinux()) {
        work.run();
      }
    } catch (LinkageError e) {
      LoggerFactory.getLogger(Libc.class).debug("Cannot call glibc", e);
    }
  }
}
