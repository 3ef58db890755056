package io.infergate.api;

import java.util.stream.Stream;

/** Reads videos from the allowed locations. Ask for it in a function class's constructor. */
public interface Videos {
  /**
   * One picture of a video, upright.
   *
   * @param frameIndex how many of the video's frames come before it
   * @param seconds its own timestamp, counted from the first frame's
   */
  record Frame(long frameIndex, double seconds, Image frame) {}

  /**
   * The first frame at or after each multiple of {@code everySeconds}, each frame at most once;
   * with 0, every frame. They are decoded as they are read, until the stream is closed.
   */
  Stream<Frame> frames(String location, double everySeconds);
}
