package io.infergate.gateway.sql.output;

import com.google.common.base.Splitter;
import io.infergate.gateway.sql.duckdb.Column;
import io.infergate.gateway.sql.duckdb.Rows;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Values as people read them, with blobs and vectors shortened. */
final class Summaries {
  private static final int LONGEST_VECTOR = 8;
  private static final int ELEMENTS_SHOWN = 3;
  private static final int LONGEST_WITH_BLOBS = 80;

  private Summaries() {}

  static @Nullable String of(Rows rows, int index) {
    Column column = rows.columns().get(index);
    if (column.isBlob()) {
      byte[] blob = rows.blob(index);
      return blob == null ? null : ofBlob(blob);
    }
    String text = rows.text(index);
    if (text != null && column.isVector()) {
      List<String> elements = Splitter.on(", ").splitToList(text);
      if (elements.size() > LONGEST_VECTOR) {
        String start = String.join(", ", elements.subList(0, ELEMENTS_SHOWN));
        return start + ", … " + elements.size() + " values]";
      }
    }
    boolean isCut = text != null && column.holdsBlobs() && text.length() > LONGEST_WITH_BLOBS;
    return text != null && isCut ? text.substring(0, LONGEST_WITH_BLOBS) + "…" : text;
  }

  static String ofBlob(byte[] blob) {
    return String.format(Locale.ROOT, "<%,d byte%s>", blob.length, blob.length == 1 ? "" : "s");
  }
}
