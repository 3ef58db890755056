package io.infergate.models;

import static io.infergate.api.Fault.MODEL_UNAVAILABLE;
import static io.infergate.models.Fixtures.assertFault;
import static io.infergate.models.checkpoint.Checkpoint.unusable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.infergate.models.engine.Gpu;
import io.infergate.models.engine.Libtorch;
import io.infergate.models.graph.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeviceChoiceTest {
  private static final List<Gpu> GPUS =
      List.of(new Gpu("cuda:0", "L4", 22), new Gpu("cuda:1", "T4", 15));
  private static final Libtorch BUNDLED = new Libtorch(Optional.empty());

  private Libtorch cuda;

  @BeforeEach
  void install(@TempDir Path folder) throws IOException {
    Files.createFile(folder.resolve("libtorch_cuda.so"));
    cuda = new Libtorch(Optional.of(folder));
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "cuda"})
  void takesEveryGpu(String setting) {
    DeviceChoice choice = new DeviceChoice(setting, cuda, () -> GPUS);

    assertThat(choice.gpus()).isEqualTo(GPUS);
    assertThat(choice).hasToString("cuda:0 (L4, 22 GiB) and cuda:1 (T4, 15 GiB)");
    assertThat(choice.target(Precision.EXACT)).isEqualTo(Target.CUDA);
    assertThat(choice.target(Precision.FAST)).isEqualTo(Target.CUDA_FP16);
  }

  @Test
  void takesOneGpuByItsNumber() {
    assertThat(new DeviceChoice("cuda:1", cuda, () -> GPUS).gpus()).containsExactly(GPUS.get(1));
  }

  @Test
  void theCpuIsTakenWithItsReason() {
    assertOnCpu(new DeviceChoice("cpu", cuda, this::neverAsked), "the CPU");
    assertOnCpu(new DeviceChoice("auto", BUNDLED, this::neverAsked), "since PYTORCH_LIBRARY_PATH");
    assertOnCpu(new DeviceChoice("auto", cuda, this::noDriver), "since there is no driver");
  }

  @Test
  void aMissingGpuIsRefusedWithItsCause(@TempDir Path empty) {
    assertRefused(new DeviceChoice("cuda", BUNDLED, this::neverAsked), "PYTORCH_LIBRARY_PATH");
    assertRefused(
        new DeviceChoice("cuda", new Libtorch(Optional.of(empty)), this::neverAsked),
        empty + ") has no libtorch_cuda.so");
    assertRefused(
        new DeviceChoice("cuda:0", cuda, this::noDriver), "cuda:0, but there is no driver");
    assertRefused(new DeviceChoice("cuda:2", cuda, () -> GPUS), "cuda:1 (T4, 15 GiB)");
  }

  private List<Gpu> neverAsked() {
    return fail("the driver was asked");
  }

  private List<Gpu> noDriver() {
    throw unusable("there is no driver");
  }

  private static void assertOnCpu(DeviceChoice choice, String reason) {
    assertThat(choice.gpus()).isEmpty();
    assertThat(choice.target(Precision.FAST)).isEqualTo(Processor.detect().target(Precision.FAST));
    assertThat(choice.toString()).contains(reason);
  }

  private static void assertRefused(DeviceChoice choice, String cause) {
    assertFault(MODEL_UNAVAILABLE, choice::announce).startsWith("device is cuda").contains(cause);
    assertFault(MODEL_UNAVAILABLE, () -> choice.target(Precision.EXACT)).contains(cause);
  }
}
