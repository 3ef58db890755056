package io.infergate.gateway.candidates;

import io.infergate.api.Fault;
import io.infergate.api.FileVersion;
import io.infergate.api.TextSets;
import io.infergate.api.UdfException;
import io.infergate.gateway.config.Config;
import io.infergate.gateway.sql.duckdb.DuckDb;
import io.infergate.gateway.sql.duckdb.Quote;
import io.infergate.gateway.sql.duckdb.SqlException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The sets under {@code candidates}. A file is read on first use, and again once it has changed.
 */
public final class ConfiguredTextSets implements TextSets {
  private static final String CSV_RULES =
      " (it needs that header first, one kind of line ending, no line of spaces alone, and quotes around any text with a comma)";

  private record Reading(Optional<FileVersion> version, TextSet set) {}

  private final Map<String, Config.Candidates> configured;
  private final Map<String, Reading> latest = new ConcurrentHashMap<>();

  public ConfiguredTextSets(Map<String, Config.Candidates> configured) {
    this.configured = configured;
  }

  @Override
  public TextSet named(String name) {
    Config.Candidates source = configured.get(name);
    if (source == null) {
      throw new UdfException(
          Fault.BAD_REQUEST,
          "no candidates are named '%s'; the configuration has %s"
              .formatted(name, configured.keySet()));
    }
    return latest.compute(name, (key, known) -> refreshed(source, known)).set();
  }

  /** A new file is read once more when it has settled, in case a write left its times alone. */
  private static Reading refreshed(Config.Candidates source, @Nullable Reading known) {
    Optional<FileVersion> version = source.file().map(ConfiguredTextSets::version);
    if (known != null && known.version().equals(version)) {
      return known;
    }
    TextSet set = read(source);
    return new Reading(version, known != null && known.set().equals(set) ? known.set() : set);
  }

  private static FileVersion version(Path file) {
    try {
      return FileVersion.of(file);
    } catch (IOException e) {
      throw unreadable(file, e.toString());
    }
  }

  private static TextSet read(Config.Candidates source) {
    List<String> positions =
        IntStream.rangeClosed(1, source.texts().size()).mapToObj(String::valueOf).toList();
    return source
        .file()
        .map(ConfiguredTextSets::read)
        .orElse(new TextSet(positions, source.texts()));
  }

  /** A NULL text has no score, so it could never be among the best. */
  private static TextSet read(Path file) {
    boolean parquet = file.toString().toLowerCase(Locale.ROOT).endsWith(".parquet");
    // As text, so that an id such as 007 stays as it is written. DuckDB may guess the delimiter
    // only: a wrong guess at quotes or comments would merge or drop rows.
    String reader =
        parquet
            ? "read_parquet(%s, hive_partitioning = false)"
            : "read_csv(%s, hive_partitioning = false, header = true, all_varchar = true, quote = '\"', escape = '\"', comment = '', skip = 0)";
    String notAGlob = file.toAbsolutePath().toString().replaceAll("[\\[*?]", "[$0]");
    String table = reader.formatted(Quote.text(notAGlob));
    try (DuckDb database = new DuckDb(null)) {
      List<List<String>> rows =
          database.query("SELECT id, text FROM " + table + " WHERE text IS NOT NULL");
      return new TextSet(
          rows.stream().map(row -> row.get(0)).toList(),
          rows.stream().map(row -> row.get(1)).toList());
    } catch (SqlException e) {
      String reason = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      throw unreadable(file, parquet ? reason : reason + CSV_RULES);
    }
  }

  /** No row is at fault, so a {@code try_} twin must not hide it. */
  private static UdfException unreadable(Path file, String reason) {
    return new UdfException(
        Fault.MODEL_UNAVAILABLE,
        "cannot read the columns id and text of the candidates in %s: %s".formatted(file, reason));
  }
}
