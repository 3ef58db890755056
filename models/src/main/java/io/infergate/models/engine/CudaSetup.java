package io.infergate.models.engine;

import com.sun.jna.Library;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** What a CUDA build of libtorch needs, and DJL has no way to do. */
final class CudaSetup {
  /** The setters of {@code at::Context} that allow TF32, and sums in fp16, by their C++ names. */
  private static final List<String> SHORTCUTS =
      List.of(
          "_ZN2at7Context17setAllowTF32CuDNNEb",
          "_ZN2at7Context18setAllowTF32CuBLASEb",
          "_ZN2at7Context27setAllowFP16ReductionCuBLASEb");

  // Without JNA's usual RTLD_GLOBAL, which would offer libtorch's symbols to every other library.
  private static final int RTLD_LAZY = 1;

  private CudaSetup() {}

  static void beforeLoading(Path folder) {
    // A traced convolution carries its own permission for TF32, which only this overrules.
    Libc.call("setenv", "NVIDIA_TF32_OVERRIDE", "0", 1);
    // cuDNN opens this by name, and looks in the wrong one of pip's folders.
    Path compiler = folder.resolve("../../nvidia/cuda_nvrtc/lib/libnvrtc.so.12");
    if (Files.exists(compiler)) {
      System.load(compiler.toAbsolutePath().toString());
    }
  }

  /** Makes fp32 mean fp32, and has products in fp16 summed in fp32. */
  static void afterLoading(Path folder) {
    NativeLibrary library = library(folder);
    Object[] arguments = {context(library), false};
    SHORTCUTS.forEach(setter -> library.getFunction(setter).invokeVoid(arguments));
  }

  static NativeLibrary library(Path folder) {
    return NativeLibrary.getInstance(
        Libtorch.library(folder, "torch_cpu").toAbsolutePath().toString(),
        Map.of(Library.OPTION_OPEN_FLAGS, RTLD_LAZY));
  }

  static Pointer context(NativeLibrary library) {
    return library.getFunction("_ZN2at13globalContextEv").invokePointer(new Object[0]);
  }
}
