package io.infergate.gateway.video;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A track's frames in the order of showing, read from its packets without decoding any. */
final class Timeline implements AutoCloseable {
  /** More than any codec moves a frame between the orders of decoding and showing. */
  private static final int REORDERING = 64;

  private static final double MOST_MISSING_SECONDS = 0.5;
  private static final Pattern DAMAGE =
      Pattern.compile(
          "partial file|ended prematurely|Read error|Packet corrupt|invalid as first byte|exceeds containing");

  /** A frame, and the key frame that decoding it starts from. */
  record Entry(long index, long ticks, long keyIndex, long keyTicks) {}

  private record Packet(long ticks, boolean key) {}

  private final Track track;
  private final Ffmpeg probe;
  private final BufferedReader lines;
  private final Queue<Packet> ahead = new PriorityQueue<>(Comparator.comparingLong(Packet::ticks));
  private volatile boolean damaged;
  private @Nullable Entry last;
  private long firstKeyTicks = Long.MAX_VALUE;
  private long firstTicks;
  private long endTicks = Long.MIN_VALUE;

  Timeline(Path file, Track track) {
    List<String> options =
        List.of(
            "-v",
            "warning",
            "-select_streams",
            Track.SELECTOR,
            "-of",
            "csv=print_section=0",
            "-show_entries",
            "packet=pts,duration,flags");
    this.track = track;
    this.probe = new Ffmpeg("ffprobe", options, file, List.of(), this::notice);
    this.lines = new BufferedReader(new InputStreamReader(probe.output(), UTF_8));
  }

  /** Null after the last. */
  @Nullable Entry next() throws IOException {
    for (String line; ahead.size() <= REORDERING && (line = lines.readLine()) != null; ) {
      String[] fields = line.split(",", -1);
      OptionalLong ticks = Track.number(fields[0]);
      if (ticks.isPresent()) {
        add(ticks.getAsLong(), Track.number(fields[1]).orElse(0), fields[2]);
      }
    }
    Packet packet = ahead.poll();
    if (packet == null) {
      return null;
    }
    long index = last == null ? 0 : last.index() + 1;
    firstTicks = last == null ? packet.ticks() : firstTicks;
    last =
        last == null || packet.key()
            ? new Entry(index, packet.ticks(), index, packet.ticks())
            : new Entry(index, packet.ticks(), last.keyIndex(), last.keyTicks());
    return last;
  }

  long ticksTo(Entry entry) {
    return entry.ticks() - firstTicks;
  }

  /** After the last frame: whether it was the one that the file promised. */
  boolean isWhole() throws InterruptedException {
    return probe.succeeded()
        && !damaged
        && last != null
        && track.seconds(track.length().orElse(0) - (endTicks - Math.min(0, firstTicks)))
            < MOST_MISSING_SECONDS;
  }

  double secondsRead() {
    return last == null ? 0 : track.seconds(ticksTo(last));
  }

  @Override
  public void close() {
    probe.close();
  }

  private void add(long ticks, long duration, String flags) {
    boolean key = flags.contains("K");
    if (key && firstKeyTicks == Long.MAX_VALUE) {
      firstKeyTicks = ticks;
    }
    // A recording may begin between key frames, where nothing can be decoded. An edit list marks
    // the frames that it cuts out with a D.
    if (ticks >= firstKeyTicks && !flags.contains("D")) {
      ahead.add(new Packet(ticks, key));
      endTicks = Math.max(endTicks, ticks + duration);
    }
  }

  private void notice(String line) {
    if (DAMAGE.matcher(line).find()) {
      damaged = true;
    }
  }
}
