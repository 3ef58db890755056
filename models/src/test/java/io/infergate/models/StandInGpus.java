package io.infergate.models;

import io.infergate.models.engine.Gpu;
import io.infergate.models.graph.Target;
import java.util.List;

/** GPUs that need not exist. Those whose device is {@code cpu} really compute. */
record StandInGpus(List<Gpu> gpus) implements Hardware {
  @Override
  public Target target(Precision precision) {
    return Hardware.gpuTarget(precision);
  }
}
