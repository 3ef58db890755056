package io.infergate.gateway.sql.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.call.CallPath;
import io.infergate.gateway.type.SqlType.Scalar;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeptValuesTest {
  @ParameterizedTest
  @ValueSource(longs = {0, Long.MAX_VALUE})
  void givesBackEachOutcomeFromMemoryOrFromDisk(long residentBytes) {
    UdfException failure = new UdfException(Fault.BAD_INPUT, "bad");
    try (Execution execution = new Execution(new CallPath(), residentBytes)) {
      KeptValues kept = execution.kept();
      for (long key : new long[] {1, 2, 3, 1L << 40}) {
        assertThat(kept.claim(key)).isTrue();
        assertThat(kept.claim(key)).isFalse();
      }
      Object[] keys = {1L << 40, 3L, null, 2L, 1L};
      var waiting = CompletableFuture.runAsync(() -> kept.resolve(keys, execution));

      kept.put(new long[] {1, 2, 3}, Scalar.VARCHAR, new Object[] {"one", null, failure});
      kept.put(new long[] {1L << 40}, Scalar.VARCHAR, new Object[] {"far"});

      waiting.join();
      assertThat(keys).containsExactly("far", failure, null, null, "one");
    }
  }
}
