package io.infergate.builtin;

import io.infergate.api.Default;
import io.infergate.api.Udf;
import io.infergate.api.Videos;
import java.util.stream.Stream;

/** Where frames come from. */
public final class VideoFunctions {
  private final Videos videos;

  public VideoFunctions(Videos videos) {
    this.videos = videos;
  }

  @Udf(
      description = "A row for each sampled frame of the video at a location",
      deterministic = false)
  public Stream<Videos.Frame> videoFrames(String location, @Default("1") double everySeconds) {
    return videos.frames(location, everySeconds);
  }
}
