package io.infergate.models.engine;

import ai.djl.Device;
import ai.djl.engine.Engine;
import ai.djl.pytorch.jni.JniUtils;
import ai.djl.util.Utils;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import org.jspecify.annotations.Nullable;

/** libtorch as a whole: starting it, and its settings for each thread. */
final class Torch {
  static final Device DEVICE;

  private static final ThreadLocal<Integer> THREADS = ThreadLocal.withInitial(() -> 0);
  private static @Nullable Engine engine;

  static {
    Isolation.apply();
    DEVICE = Device.cpu();
  }

  private Torch() {}

  /** Comes before any other use of DJL. */
  static synchronized Engine start() {
    if (engine == null) {
      if (!Utils.isOfflineMode()) {
        throw new UdfException(
            Fault.MODEL_UNAVAILABLE,
            "the environment variable DJL_OFFLINE would let DJL use the network; unset it");
      }
      Allocator.tune();
      engine = Engine.getEngine("PyTorch");
      Runtime.getRuntime().addShutdownHook(new Thread(Libc::skipDestructorsAtExit));
    }
    return engine;
  }

  /** Sets how many cores the operators that this thread calls may use. */
  static void useThreads(int threads) {
    if (THREADS.get() != threads) {
      // The optimiser would profile and recompile for each new shape, and finds nothing to fuse.
      JniUtils.setGraphExecutorOptimize(false);
      // A thread's first look at the count resets it to whatever any thread set last.
      JniUtils.getNumThreads();
      synchronized (Torch.class) {
        JniUtils.setNumThreads(threads);
      }
      THREADS.set(threads);
    }
  }
}
