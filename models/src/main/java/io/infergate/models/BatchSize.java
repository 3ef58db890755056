package io.infergate.models;

import io.infergate.models.architecture.Network;
import io.infergate.models.engine.Gpu;
import java.util.List;

/** The most that one pass takes: rows, and tokens of texts that are laid end to end. */
record BatchSize(int rows, int tokens) {
  // Enough to keep a core's products busy, and few enough for a layer's output to stay in cache.
  private static final int CORE_TOKENS = 800;
  // A GPU takes a core's batch for each GiB that it has, up to these.
  private static final int MOST_TIMES = 16;
  private static final int MOST_ROWS = 256;

  static BatchSize of(Network<?, ?> network, List<Gpu> gpus) {
    return gpus.isEmpty()
        ? times(1, network)
        : times(gpus.stream().mapToInt(Gpu::gibibytes).reduce(MOST_TIMES, Math::min), network);
  }

  static BatchSize onLargeGpu(Network<?, ?> network) {
    return times(MOST_TIMES, network);
  }

  private static BatchSize times(int factor, Network<?, ?> network) {
    // Tracing may have fixed the size of a file's batch.
    int times = network.traced() == null ? Math.max(1, factor) : 1;
    return new BatchSize(Math.min(MOST_ROWS, times * network.batchRows()), times * CORE_TOKENS);
  }
}
