package io.infergate.gateway.call;

import io.infergate.api.UdfException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts and logs the rows that one call of a {@code try_} function skips. */
final class SkippedRows {
  private static final Logger LOG = LoggerFactory.getLogger(SkippedRows.class);
  private static final int MOST_CAUSES = 20;
  private static final String OTHER = "other causes";

  private final String query;
  private final Map<String, Long> byCause = new LinkedHashMap<>();

  SkippedRows(String query) {
    this.query = query;
  }

  synchronized void add(String function, long row, UdfException failure) {
    String cause = failure.getMessage();
    String key = byCause.size() < MOST_CAUSES || byCause.containsKey(cause) ? cause : OTHER;
    long count = byCause.merge(key, 1L, Long::sum);
    // A column of a million bad rows must not write a million lines.
    if (Long.bitCount(count) == 1) {
      LOG.warn(
          "query {}: {} skipped row {} ({} so far for this cause): {}",
          query,
          function,
          row,
          count,
          FailureLog.safeText(failure));
    }
  }

  synchronized Map<String, Long> byCause() {
    return new LinkedHashMap<>(byCause);
  }
}
