package io.infergate.gateway.video;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.Properties;

/**
 * What a file's header says of its first video track.
 *
 * @param length in ticks, where the container states it
 */
record Track(long pixels, long tickNumerator, long tickDenominator, OptionalLong length) {
  /** Any video track but a cover picture. */
  static final String SELECTOR = "V:0";

  private static final long MOST_PIXELS = 8192L * 8192;

  static Track of(Path file) throws IOException, InterruptedException {
    List<String> options =
        List.of(
            "-v",
            "error",
            "-select_streams",
            SELECTOR,
            "-of",
            "default=noprint_wrappers=1",
            "-show_entries",
            "stream=width,height,time_base,duration_ts");
    Properties header = new Properties();
    try (Ffmpeg probe = new Ffmpeg("ffprobe", options, file, List.of(), line -> {})) {
      header.load(new InputStreamReader(probe.output(), UTF_8));
      if (!probe.succeeded()) {
        throw unreadable(
            "it is not MP4, MOV, MKV or WebM, or it is cut short before its index, at 0 s");
      }
    }
    if (!header.containsKey("width")) {
      throw unreadable("it has no video track");
    }
    long pixels =
        number(header.getProperty("width")).orElse(0)
            * number(header.getProperty("height")).orElse(0);
    if (pixels > MOST_PIXELS) {
      throw unreadable("its frames have over " + MOST_PIXELS + " pixels");
    }
    String[] tick = header.getProperty("time_base").split("/", 2);
    return new Track(
        pixels,
        Long.parseLong(tick[0]),
        Long.parseLong(tick[1]),
        number(header.getProperty("duration_ts")));
  }

  double seconds(long ticks) {
    return (double) ticks * tickNumerator / tickDenominator;
  }

  /** In decimal, so that a frame at 0.3 s is at the third multiple of 0.1. */
  long intervalsIn(long ticks, double everySeconds) {
    BigDecimal interval =
        BigDecimal.valueOf(everySeconds).multiply(BigDecimal.valueOf(tickDenominator));
    return BigDecimal.valueOf(ticks)
        .multiply(BigDecimal.valueOf(tickNumerator))
        .divide(interval, MathContext.DECIMAL64)
        .longValue();
  }

  static OptionalLong number(String text) {
    return text.matches("-?\\d{1,18}")
        ? OptionalLong.of(Long.parseLong(text))
        : OptionalLong.empty();
  }

  static UdfException unreadable(String reason) {
    return new UdfException(Fault.BAD_INPUT, "cannot read the video: " + reason);
  }
}
