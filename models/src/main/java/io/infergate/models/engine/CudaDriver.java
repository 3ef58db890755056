package io.infergate.models.engine;

import static io.infergate.models.checkpoint.Checkpoint.unusable;

import com.sun.jna.Library;
import com.sun.jna.Native;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Asks NVIDIA's driver for the GPUs. It numbers them as libtorch does, under {@code
 * CUDA_VISIBLE_DEVICES} too, and unlike libtorch it loads quickly and says why it has none.
 */
public final class CudaDriver {
  private static final String LIBRARY = "libcuda.so.1";
  // CUDA 12.0. Within a major version, a runtime may be newer than its driver.
  private static final int OLDEST_VERSION = 12_000;
  private static final int NAME_BYTES = 256;

  /** From {@code cuda.h}. Each function returns 0, or an error's code. */
  interface Api extends Library {
    int cuInit(int flags);

    int cuDriverGetVersion(int[] version);

    int cuDeviceGetCount(int[] count);

    int cuDeviceGet(int[] device, int ordinal);

    int cuDeviceGetName(byte[] name, int length, int device);

    @SuppressWarnings("IdentifierName")
    int cuDeviceTotalMem_v2(long[] bytes, int device);

    int cuGetErrorString(int error, @Nullable String[] text);
  }

  // Kept, since JNA unloads a library that nothing refers to.
  private static @Nullable Api loaded;

  private final Api api;

  CudaDriver(Api api) {
    this.api = api;
  }

  /** At least one GPU, or a failure that says why there is none. */
  public static synchronized List<Gpu> installedGpus() {
    try {
      loaded = loaded == null ? Native.load(LIBRARY, Api.class) : loaded;
      return new CudaDriver(loaded).gpus();
    } catch (UnsatisfiedLinkError e) {
      throw unusable(
          "NVIDIA's driver (%s) cannot be loaded; a container gets it from `--gpus` or an nvidia.com/gpu limit"
              .formatted(LIBRARY));
    }
  }

  List<Gpu> gpus() {
    int[] version = new int[1];
    check(api.cuDriverGetVersion(version));
    if (version[0] < OLDEST_VERSION) {
      throw unusable(
          "NVIDIA's driver is for CUDA %s.%s, and libtorch needs 12"
              .formatted(version[0] / 1000, version[0] % 1000 / 10));
    }
    check(api.cuInit(0));
    int[] count = new int[1];
    check(api.cuDeviceGetCount(count));
    if (count[0] == 0) {
      throw unusable("NVIDIA's driver finds no GPU");
    }
    return IntStream.range(0, count[0]).mapToObj(this::gpu).toList();
  }

  private Gpu gpu(int ordinal) {
    int[] device = new int[1];
    byte[] name = new byte[NAME_BYTES];
    long[] bytes = new long[1];
    check(api.cuDeviceGet(device, ordinal));
    check(api.cuDeviceGetName(name, name.length, device[0]));
    check(api.cuDeviceTotalMem_v2(bytes, device[0]));
    return new Gpu("cuda:" + ordinal, Native.toString(name), (int) Math.round(bytes[0] / 0x1p30));
  }

  private void check(int code) {
    if (code != 0) {
      @Nullable String[] text = new String[1];
      api.cuGetErrorString(code, text);
      throw unusable("NVIDIA's driver says: %s (error %s)".formatted(text[0], code));
    }
  }
}
