package io.infergate.models;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.infergate.models.architecture.Network;
import io.infergate.models.engine.Gpu;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class BatchSizeTest {
  @Test
  void growsWithTheSmallestGpusMemory() {
    assertThat(size(4, null)).isEqualTo(new BatchSize(4, 800));
    assertThat(size(4, null, 80, 6)).isEqualTo(new BatchSize(24, 4800));
    assertThat(size(4, null, 80)).isEqualTo(new BatchSize(64, 12_800));
    assertThat(size(64, null, 80).rows()).isEqualTo(256);
  }

  @Test
  void aTracedFileKeepsItsBatch() {
    assertThat(size(1, Path.of("mine.pt"), 80).rows()).isOne();
  }

  private static BatchSize size(int rows, Path traced, int... gibibytes) {
    return BatchSize.of(
        new Network<>(input -> fail(), (weights, input) -> input, rows, traced),
        Arrays.stream(gibibytes).mapToObj(each -> new Gpu("cuda:0", "any", each)).toList());
  }
}
