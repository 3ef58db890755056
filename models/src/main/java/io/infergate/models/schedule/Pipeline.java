package io.infergate.models.schedule;

import io.infergate.models.engine.Row;
import java.util.List;

/** All that scheduling knows of a loaded network. Many threads call it at once. */
public interface Pipeline<I, O> {
  /** The most rows in a batch. */
  int batchRows();

  /** The most tokens in a batch of packed rows. */
  int batchTokens();

  /** Decodes or tokenises, on one core. */
  Prepared<O> prepare(I input);

  /**
   * The output for each of these rows, which {@link Row#canJoin} each other. Where there are GPUs,
   * the worker is the index of one.
   */
  List<float[]> run(List<Row> rows, int worker, int threads);
}
