package io.infergate.gateway.video;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import io.infergate.api.Image;
import io.infergate.gateway.video.Timeline.Entry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One run of FFmpeg, which seeks to a key frame and turns some of the frames after it into JPEGs.
 */
final class Decoding implements AutoCloseable {
  /** FFmpeg's expressions may be 100 terms deep. */
  static final int MOST_FRAMES = 90;

  private static final Pattern SHOWN =
      Pattern.compile("^\\[Parsed_showinfo.* n: *\\d+ pts: *(-?\\d+)");
  private static final Pattern LENGTH = Pattern.compile("(?i)content-length: (\\d+)");
  private static final Pattern NO_DECODER =
      Pattern.compile("^Decoder .* not found|^\\[.* no decoder found");
  private static final long NO_MORE = Long.MIN_VALUE;

  /** FFmpeg aims about this much too early, to be safe with reordered frames. */
  private static final double SEEK_MARGIN_SECONDS = 0.14;

  private final BlockingQueue<Long> shownTicks = new LinkedBlockingQueue<>();
  private final Ffmpeg ffmpeg;
  private volatile boolean lacksDecoder;

  Decoding(Path file, Track track, List<Entry> frames) {
    Entry first = frames.get(0);
    List<String> before = new ArrayList<>(List.of("-nostdin", "-nostats", "-copyts", "-xerror"));
    if (first.keyIndex() > 0) {
      double start =
          Math.min(
              track.seconds(first.ticks()), track.seconds(first.keyTicks()) + SEEK_MARGIN_SECONDS);
      before.addAll(
          List.of(
              "-noaccurate_seek",
              "-seek_timestamp",
              "1",
              "-ss",
              String.format(Locale.ROOT, "%.6f", start + 1e-6)));
    }
    String filters =
        frames.stream()
                .map(frame -> "eq(pts," + frame.ticks() + ")")
                // Recorders sometimes give two frames one timestamp.
                .collect(joining("+", "select='(", ")*not(eq(pts,prev_selected_pts))'"))
            + ",showinfo=checksum=0"
            // JPEG has square pixels, and its own colour matrix and range.
            + ",scale='round(iw*if(gt(sar,0),sar,1))':ih:out_color_matrix=bt601:out_range=pc,setsar=1";
    List<String> after =
        List.of(
            "-map",
            "0:" + Track.SELECTOR,
            "-vf",
            filters,
            "-fps_mode",
            "passthrough",
            "-enc_time_base",
            track.tickNumerator() + ":" + track.tickDenominator(),
            "-frames:v",
            String.valueOf(frames.size()),
            "-pix_fmt",
            "yuvj420p",
            "-c:v",
            "mjpeg",
            "-q:v",
            "2",
            "-huffman",
            "default",
            "-threads",
            "1",
            "-bitexact",
            "-flush_packets",
            "1",
            "-f",
            "mpjpeg",
            "pipe:1");
    this.ffmpeg = new Ffmpeg("ffmpeg", before, file, after, this::notice);
    var unused = ffmpeg.logged().whenComplete((done, failure) -> shownTicks.add(NO_MORE));
  }

  /** The next picture, unless FFmpeg could not decode that very frame. */
  Optional<Image> next(Entry frame) throws IOException, InterruptedException {
    long shown = shownTicks.take();
    byte[] jpeg = shown == frame.ticks() ? readPart(ffmpeg.output()) : new byte[0];
    if (shown == NO_MORE) {
      var unused = ffmpeg.succeeded();
      if (lacksDecoder) {
        throw Track.unreadable("the installed FFmpeg has no decoder for its codec");
      }
    }
    return jpeg.length == 0 ? Optional.empty() : Optional.of(Image.of(jpeg));
  }

  @Override
  public void close() {
    ffmpeg.close();
  }

  private void notice(String line) {
    Matcher shown = SHOWN.matcher(line);
    if (shown.find()) {
      shownTicks.add(Long.valueOf(shown.group(1)));
    } else if (NO_DECODER.matcher(line).find()) {
      lacksDecoder = true;
    }
  }

  /** One part of a multipart stream, or nothing if it ends first. */
  private static byte[] readPart(InputStream parts) throws IOException {
    ByteArrayOutputStream head = new ByteArrayOutputStream();
    for (int next = parts.read(); next >= 0; next = parts.read()) {
      head.write(next);
      String text = head.toString(US_ASCII);
      Matcher length = LENGTH.matcher(text);
      if (text.endsWith("\r\n\r\n") && length.find()) {
        int expected = Integer.parseInt(length.group(1));
        byte[] body = parts.readNBytes(expected);
        return body.length == expected ? body : new byte[0];
      }
    }
    return new byte[0];
  }
}
