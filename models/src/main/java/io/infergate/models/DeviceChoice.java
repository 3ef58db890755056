package io.infergate.models;

import static io.infergate.models.checkpoint.Checkpoint.unusable;

import io.infergate.api.UdfException;
import io.infergate.models.engine.CudaDriver;
import io.infergate.models.engine.Gpu;
import io.infergate.models.engine.Libtorch;
import io.infergate.models.graph.Target;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The hardware that the {@code device} setting picks. A GPU that was asked for and is missing fails
 * only what would compute, so that models can be pulled and functions listed anywhere.
 */
final class DeviceChoice implements Hardware {
  private static final Logger LOG = LoggerFactory.getLogger(DeviceChoice.class);

  private final String setting;
  private final boolean hasCudaBuild;
  private final AtomicBoolean announced = new AtomicBoolean();
  private List<Gpu> gpus = List.of();
  private String whyNoGpu = "";

  DeviceChoice(String setting) {
    this(setting, Libtorch.installed(), () -> CudaDriver.installedGpus());
  }

  /** The driver is asked only if libtorch could use it, so a CPU host loads nothing for this. */
  DeviceChoice(String setting, Libtorch libtorch, Supplier<List<Gpu>> driver) {
    this.setting = setting;
    this.hasCudaBuild = libtorch.hasCuda();
    if (setting.equals("cpu")) {
      return;
    }
    if (!hasCudaBuild) {
      whyNoGpu =
          libtorch
              .folder()
              .map(folder -> "PYTORCH_LIBRARY_PATH (" + folder + ") has no libtorch_cuda.so")
              .orElse("PYTORCH_LIBRARY_PATH does not name a libtorch for CUDA (docs/gpu.md)");
      return;
    }
    try {
      List<Gpu> all = driver.get();
      gpus =
          all.stream()
              .filter(gpu -> !setting.startsWith("cuda:") || gpu.device().equals(setting))
              .toList();
      whyNoGpu = "the GPUs here are " + all;
    } catch (UdfException e) {
      whyNoGpu = String.valueOf(e.getMessage());
    }
  }

  @Override
  public Target target(Precision precision) {
    if (hasCudaBuild) { // Without one there was no choice, and a query's output needs no remark.
      announce();
    }
    requireWhatWasAsked();
    return gpus.isEmpty() ? Processor.detect().target(precision) : Hardware.gpuTarget(precision);
  }

  @Override
  public List<Gpu> gpus() {
    return gpus;
  }

  @Override
  public void announce() {
    requireWhatWasAsked();
    if (!announced.getAndSet(true)) {
      LOG.info("Models run on {}", this);
    }
  }

  @Override
  public String toString() {
    if (!gpus.isEmpty()) {
      return String.join(" and ", gpus.stream().map(Gpu::toString).toList());
    }
    return whyNoGpu.isEmpty() ? "the CPU" : "the CPU, since " + whyNoGpu;
  }

  private void requireWhatWasAsked() {
    if (setting.startsWith("cuda") && gpus.isEmpty()) {
      throw unusable("device is " + setting + ", but " + whyNoGpu);
    }
  }
}
