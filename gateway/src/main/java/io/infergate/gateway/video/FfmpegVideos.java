package io.infergate.gateway.video;

import io.infergate.api.Caller;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.api.Videos;
import io.infergate.gateway.function.Lane;
import io.infergate.gateway.location.LocalCopy;
import io.infergate.gateway.location.Locations;
import java.io.IOException;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** Streams videos' frames, decoded by the installed FFmpeg a few ahead of the reader. */
public record FfmpegVideos(Locations locations) implements Videos {
  private static final int FRAMES_AHEAD = 16;
  private static final long POLL_MILLIS = 5;

  @Override
  public Stream<Frame> frames(String location, double everySeconds) {
    if (everySeconds != 0 && !(everySeconds >= 1e-6 && Double.isFinite(everySeconds))) {
      throw new UdfException(
          Fault.BAD_INPUT, "every_seconds must be positive, or 0 for every frame");
    }
    BlockingQueue<Frame> decoded = new ArrayBlockingQueue<>(FRAMES_AHEAD);
    FutureTask<Boolean> decoder = new FutureTask<>(() -> decode(location, everySeconds, decoded));
    return StreamSupport.stream(new Reader(decoder, decoded, Caller.current()), false)
        .onClose(() -> decoder.cancel(true));
  }

  private boolean decode(String location, double everySeconds, BlockingQueue<Frame> decoded)
      throws IOException, InterruptedException {
    try (LocalCopy file = LocalCopy.of(location, locations)) {
      new Sampling(file.path(), Track.of(file.path()), everySeconds, decoded::put).run();
      return true;
    }
  }

  /** Starts the decoder at the first read, since a batch opens all of its rows' streams at once. */
  private static final class Reader extends Spliterators.AbstractSpliterator<Frame> {
    private final FutureTask<Boolean> decoder;
    private final BlockingQueue<Frame> decoded;
    private final Caller caller;
    private boolean started;

    Reader(FutureTask<Boolean> decoder, BlockingQueue<Frame> decoded, Caller caller) {
      super(Long.MAX_VALUE, Spliterator.ORDERED);
      this.decoder = decoder;
      this.decoded = decoded;
      this.caller = caller;
    }

    @Override
    public boolean tryAdvance(Consumer<? super Frame> action) {
      if (!started) {
        started = true;
        Lane.THREADS.execute(decoder);
      }
      try {
        while (!caller.hasLeft()) {
          boolean finished = decoder.isDone();
          Frame frame = decoded.poll(finished ? 0 : POLL_MILLIS, TimeUnit.MILLISECONDS);
          if (frame != null) {
            action.accept(frame);
            return true;
          }
          if (finished) {
            decoder.get();
            return false;
          }
        }
      } catch (ExecutionException e) {
        throw UdfException.from(e, Fault.INTERNAL);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      throw new UdfException(Fault.CANCELLED, "the call was cancelled");
    }
  }
}
