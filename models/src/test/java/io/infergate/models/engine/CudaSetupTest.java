package io.infergate.models.engine;

import static io.infergate.api.Fault.MODEL_UNAVAILABLE;
import static io.infergate.models.Fixtures.assertFault;
import static org.assertj.core.api.Assertions.assertThat;

import ai.djl.pytorch.jni.LibUtils;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The CPU's build of libtorch has the same switches as CUDA's, with the same defaults. */
class CudaSetupTest {
  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "CUDA is supported on Linux alone")
  void tf32AndSumsInFp16AreOff() {
    Torch.start();
    Path folder = Path.of(LibUtils.getLibtorchPath());

    CudaSetup.beforeLoading(folder);
    CudaSetup.afterLoading(folder);

    NativeLibrary library = CudaSetup.library(folder);
    Object[] context = {CudaSetup.context(library)};
    for (String getter :
        List.of(
            "_ZNK2at7Context14allowTF32CuDNNEv",
            "_ZNK2at7Context15allowTF32CuBLASEv",
            "_ZNK2at7Context24allowFP16ReductionCuBLASEv")) {
      assertThat(library.getFunction(getter).invoke(Byte.class, context))
          .as(getter)
          .isEqualTo((byte) 0);
    }
    assertThat(
            NativeLibrary.getInstance(Platform.C_LIBRARY_NAME)
                .getFunction("getenv")
                .invokeString(new Object[] {"NVIDIA_TF32_OVERRIDE"}, false))
        .isEqualTo("0");
  }

  @Test
  void aFolderWithoutLibtorchIsRefused(@TempDir Path folder) {
    assertFault(MODEL_UNAVAILABLE, new Libtorch(Optional.of(folder))::check)
        .contains("PYTORCH_LIBRARY_PATH", folder.toString());
  }

  @Test
  void aCudaErrorIsReportedWithoutItsTracebackAndAdvice() {
    String message =
        """
        The following operation failed in the TorchScript interpreter.
        Traceback of TorchScript (most recent call last):
            v1 = torch.relu_(v0)
        RuntimeError: CUDA error: no kernel image is available for execution on the device
        For debugging consider passing CUDA_LAUNCH_BLOCKING=1
        """;

    assertThat(Call.reason(message))
        .isEqualTo(
            "RuntimeError: CUDA error: no kernel image is available for execution on the device");
  }
}
