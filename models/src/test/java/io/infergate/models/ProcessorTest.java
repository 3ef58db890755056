package io.infergate.models;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProcessorTest {
  @ParameterizedTest
  @CsvSource({
    "'', '', OTHER",
    "sse4_2 avx, '', OTHER",
    "avx2 avx_vnni, '', AVX2",
    "avx2 avx512bw avx512dq avx512vl avx512_vnni, '', AVX512",
    "avx2 avx512bw avx512dq avx512vl avx512_vnni avx512_bf16, '', AVX512_BF16",
    "avx2 avx512bw avx512dq avx512vl avx512_vnni avx512_bf16, AVX512_CORE_VNNI, AVX512",
    "avx2 avx512bw avx512dq avx512vl avx512_vnni avx512_bf16, avx2, AVX2",
    "avx2, SSE41, OTHER"
  })
  void followsTheFlagsAndOneDnnsLimit(String flags, String limit, Processor expected) {
    assertThat(Processor.of("flags\t: " + flags, Map.of("ONEDNN_MAX_CPU_ISA", limit)))
        .isEqualTo(expected);
  }
}
