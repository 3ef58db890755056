package io.infergate.models;

import static io.infergate.models.checkpoint.Checkpoint.unusable;

import io.infergate.models.architecture.Architecture;
import io.infergate.models.cache.DiskCache;
import io.infergate.models.cache.Fingerprints;
import io.infergate.models.schedule.Pipeline;
import io.infergate.models.schedule.Shelf;
import java.nio.ByteBuffer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One part's results in the disk cache. Their keys start with the identity of all that went into
 * them, so a change to any of it finds none of the old results.
 */
final class DiskShelf<A extends Architecture, I, O> implements Shelf<O> {
  private record Section<O>(String identity, Function<float[], O> reader) {}

  private final DiskCache disk;
  private final ModelLoader loader;
  private final Part<A, I, O> part;
  private volatile Lazy<Section<O>> section = new Lazy<>(this::findSection);

  DiskShelf(DiskCache disk, ModelLoader loader, Part<A, I, O> part) {
    this.disk = disk;
    this.loader = loader;
    this.part = part;
  }

  /**
   * Loads the part. Its files may have changed since the first look-up, so they are identified
   * anew.
   */
  Pipeline<I, O> load() {
    Section<O> before = findSection();
    Pipeline<I, O> pipeline = loader.load(part);
    if (!before.identity().equals(findSection().identity())) {
      throw unusable("a model's files changed while it was loading; try again");
    }
    section = new Lazy<>(() -> before);
    return pipeline;
  }

  @Override
  public @Nullable O get(String key) {
    Section<O> current = section.get();
    byte[] bytes = disk.get(current.identity() + key);
    if (bytes == null) {
      return null;
    }
    float[] numbers = new float[bytes.length / Float.BYTES];
    ByteBuffer.wrap(bytes).asFloatBuffer().get(numbers);
    return current.reader().apply(numbers);
  }

  @Override
  public void put(String key, O result) {
    float[] numbers = part.toNumbers().apply(result);
    ByteBuffer bytes = ByteBuffer.allocate(numbers.length * Float.BYTES);
    bytes.asFloatBuffer().put(numbers);
    disk.put(section.get().identity() + key, bytes.array());
  }

  private Section<O> findSection() {
    Function<float[], O> reader = loader.ask(part.task(), part.fromNumbers());
    return new Section<>(part.name() + loader.identity(new Fingerprints(disk)), reader);
  }
}
