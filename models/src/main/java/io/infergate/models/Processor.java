package io.infergate.models;

import io.infergate.models.graph.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What kind of processor this is. libtorch is not asked, so that the disk cache can know the
 * arithmetic without loading it.
 */
enum Processor {
  OTHER(Target.PLAIN, Target.PLAIN),
  AVX2(Target.AVX2, Target.AVX2_INT8),
  AVX512(Target.AVX512, Target.AVX512_INT8),
  AVX512_BF16(Target.AVX512, Target.AVX512_BF16_INT8);

  private final Target exact;
  private final Target fast;

  Processor(Target exact, Target fast) {
    this.exact = exact;
    this.fast = fast;
  }

  static Processor detect() {
    try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
      return of(
          lines.filter(line -> line.startsWith("flags")).findFirst().orElse(""), System.getenv());
    } catch (IOException e) {
      return OTHER; // Not Linux.
    }
  }

  /** From Linux's list of flags, less what the environment forbids oneDNN to use. */
  static Processor of(String flags, Map<String, String> environment) {
    List<String> has = List.of(flags.split("\\s+"));
    String limit =
        environment
            .getOrDefault("ONEDNN_MAX_CPU_ISA", environment.getOrDefault("DNNL_MAX_CPU_ISA", ""))
            .toUpperCase(Locale.ROOT);
    if (!has.contains("avx2") || limit.matches("SSE41|AVX")) {
      return OTHER;
    }
    if (!has.containsAll(List.of("avx512bw", "avx512dq", "avx512vl")) || limit.startsWith("AVX2")) {
      return AVX2;
    }
    return has.containsAll(List.of("avx512_bf16", "avx512_vnni"))
            && !limit.matches("AVX512_CORE(_VNNI)?")
        ? AVX512_BF16
        : AVX512;
  }

  Target target(Precision precision) {
    return precision == Precision.EXACT ? exact : fast;
  }
}
