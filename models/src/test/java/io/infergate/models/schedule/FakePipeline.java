package io.infergate.models.schedule;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.models.engine.Row;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Upper-cases words, whose length is their shape. Each batch waits until the test lets it go. The
 * word "junk" cannot be prepared, and "boom" fails its batch. A word that starts with "#" is
 * packed.
 */
final class FakePipeline implements Pipeline<String, String> {
  record Batch(List<String> words, int worker, int threads) {}

  final List<String> prepared = new CopyOnWriteArrayList<>();
  final List<Batch> batches = new CopyOnWriteArrayList<>();
  volatile Consumer<String> preparing = word -> {};
  private final BlockingQueue<Batch> started = new LinkedBlockingQueue<>();
  private final Semaphore releases = new Semaphore(0);

  @Override
  public int batchRows() {
    return 4;
  }

  @Override
  public int batchTokens() {
    return 10;
  }

  @Override
  public Prepared<String> prepare(String word) {
    prepared.add(word);
    if (word.equals("junk")) {
      throw new UdfException(Fault.BAD_INPUT, "junk");
    }
    preparing.accept(word);
    Row row =
        new Row(
            word.startsWith("#") ? Row.Type.PACKED : Row.Type.BYTE,
            List.of(word.length()),
            word.getBytes(StandardCharsets.UTF_8));
    return new Prepared<>(
        row,
        output ->
            output[0] == word.hashCode() % 1000 ? word.toUpperCase(Locale.ROOT) : "another row's");
  }

  @Override
  public List<float[]> run(List<Row> rows, int worker, int threads) {
    List<String> words =
        rows.stream().map(row -> new String(row.bytes(), StandardCharsets.UTF_8)).toList();
    Batch batch = new Batch(words, worker, threads);
    batches.add(batch);
    started.add(batch);
    releases.acquireUninterruptibly();
    if (words.contains("boom")) {
      throw new IllegalStateException("boom");
    }
    return words.stream().map(word -> new float[] {word.hashCode() % 1000}).toList();
  }

  Batch awaitBatch() throws InterruptedException {
    return started.poll(1, TimeUnit.MINUTES);
  }

  void releaseOne() {
    releases.release();
  }

  void releaseAll() {
    releases.release(1_000_000);
  }

  List<String> wordsRun() {
    return batches.stream().flatMap(batch -> batch.words().stream()).toList();
  }
}
