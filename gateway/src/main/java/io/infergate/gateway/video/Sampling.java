package io.infergate.gateway.video;

import io.infergate.api.Image;
import io.infergate.api.UdfException;
import io.infergate.api.Videos.Frame;
import io.infergate.gateway.video.Timeline.Entry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Picks a video's frames by time, and decodes them in runs with a seek between. */
record Sampling(Path file, Track track, double everySeconds, Sink sink) {
  /** About what can be decoded in the time that starting FFmpeg again takes. */
  private static final long SEEK_PIXELS = 100_000_000;

  /** Takes each frame, and may keep the decoder waiting. */
  @FunctionalInterface
  interface Sink {
    void accept(Frame frame) throws InterruptedException;
  }

  void run() throws IOException, InterruptedException {
    try (Timeline timeline = new Timeline(file, track)) {
      List<Entry> run = new ArrayList<>();
      long interval = -1;
      for (Entry entry = timeline.next(); entry != null; entry = timeline.next()) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        long before = interval;
        long ticks = timeline.ticksTo(entry);
        interval = everySeconds == 0 ? ticks : track.intervalsIn(ticks, everySeconds);
        if (interval == before) {
          continue;
        }
        if (!run.isEmpty() && !continues(run, entry)) {
          decode(run, timeline);
          run.clear();
        }
        run.add(entry);
      }
      if (!run.isEmpty()) {
        decode(run, timeline);
      }
      if (!timeline.isWhole()) {
        throw damagedAt(timeline.secondsRead());
      }
    }
  }

  private boolean continues(List<Entry> run, Entry entry) {
    long skippable = entry.keyIndex() - run.get(run.size() - 1).index();
    return run.size() < Decoding.MOST_FRAMES && skippable * track.pixels() < SEEK_PIXELS;
  }

  private void decode(List<Entry> run, Timeline timeline) throws IOException, InterruptedException {
    try (Decoding decoding = new Decoding(file, track, run)) {
      for (Entry entry : run) {
        double seconds = track.seconds(timeline.ticksTo(entry));
        Image picture = decoding.next(entry).orElseThrow(() -> damagedAt(seconds));
        sink.accept(new Frame(entry.index(), seconds, picture));
      }
    }
  }

  private static UdfException damagedAt(double seconds) {
    return Track.unreadable(
        String.format(Locale.ROOT, "it is cut short or damaged at %.1f s", seconds));
  }
}
