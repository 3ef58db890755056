package io.infergate.models;

import io.infergate.models.engine.Gpu;
import io.infergate.models.graph.Target;
import java.util.List;

/** What the models compute on. */
interface Hardware {
  static Target gpuTarget(Precision precision) {
    return precision == Precision.EXACT ? Target.CUDA : Target.CUDA_FP16;
  }

  Target target(Precision precision);

  /** None, where the processor computes. */
  default List<Gpu> gpus() {
    return List.of();
  }

  /** Logs the choice, or fails if what was asked for is missing. */
  default void announce() {}
}
