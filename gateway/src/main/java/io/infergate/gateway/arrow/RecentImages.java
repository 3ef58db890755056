package io.infergate.gateway.arrow;

import io.infergate.api.Image;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * Recognises an image that has just been seen, as each is many times in an engine's join, so that
 * it costs one comparison in place of a copy and a digest. It keeps no image alive.
 */
final class RecentImages {
  private static final int SLOTS = 1 << 16;
  private static final int SAMPLES = 16;
  private static final AtomicReferenceArray<WeakReference<Image>> SEEN =
      new AtomicReferenceArray<>(SLOTS);

  private RecentImages() {}

  static Image of(ByteBuffer content) {
    int slot = slot(content);
    WeakReference<Image> candidate = SEEN.get(slot);
    Image image = candidate == null ? null : candidate.get();
    if (image == null || !content.equals(ByteBuffer.wrap(image.bytes()))) {
      image = Image.of(ByteCells.copy(content));
      SEEN.set(slot, new WeakReference<>(image));
    }
    return image;
  }

  /** Only a hint, from a few bytes: whatever is found there is compared in full. */
  private static int slot(ByteBuffer content) {
    long hash = content.remaining();
    long last = (long) content.remaining() - Long.BYTES;
    for (int i = 1; i <= SAMPLES && last >= 0; i++) {
      long sample = content.getLong(content.position() + (int) (last * i / SAMPLES));
      hash = (hash + sample) * 0x9E3779B97F4A7C15L;
    }
    return (int) (hash >>> (Long.SIZE - Integer.numberOfTrailingZeros(SLOTS)));
  }
}
