package io.infergate.models.engine;

import ai.djl.Device;
import ai.djl.engine.Engine;
import ai.djl.pytorch.jni.JniUtils;
import ai.djl.util.Utils;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import java.nio.file.Path;
import java.util.Optional;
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
      engine = load(Libtorch.installed());
      try {
        Runtime.getRuntime().addShutdownHook(new Thread(Libc::skipDestructorsAtExit));
      } catch (IllegalStateException shuttingDown) { // A server answers calls after SIGTERM too.
        Libc.skipDestructorsAtExit();
      }
    }
    return engine;
  }

  /** DJL's form of a name such as {@code cuda:0}. */
  static Device device(String name) {
    return Device.fromName(name.replace("cuda:", "gpu"));
  }

  private static Engine load(Libtorch libtorch) {
    libtorch.check();
    // This picks DJL's bridge, which serves every build since programs move their own tensors.
    // Its CUDA flavour would not load without a driver, and its own guess is one that it lacks.
    System.getProperties().putIfAbsent("PYTORCH_FLAVOR", "cpu");
    Optional<Path> cuda = libtorch.folder().filter(folder -> libtorch.hasCuda());
    Allocator.tune();
    // Long enough to bridge two operators. The default holds a core for milliseconds after a pass.
    Libc.call("setenv", "GOMP_SPINCOUNT", "20000", 0);
    cuda.ifPresent(CudaSetup::beforeLoading);
    Engine loaded = Engine.getEngine("PyTorch");
    cuda.ifPresent(CudaSetup::afterLoading);
    return loaded;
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
