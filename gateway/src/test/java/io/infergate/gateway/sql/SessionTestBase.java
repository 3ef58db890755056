package io.infergate.gateway.sql;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.infergate.gateway.binding.CatalogueBuilder;
import io.infergate.gateway.call.CallPath;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.sql.duckdb.Column;
import io.infergate.gateway.sql.duckdb.SqlException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A session with {@link CountingFunctions}, eight photos and three texts. */
abstract class SessionTestBase {
  final CountingFunctions functions = new CountingFunctions();
  final Catalogue catalogue = new CatalogueBuilder().add(functions).build();
  Session session;
  List<String> header;

  @BeforeEach
  void open() {
    open(catalogue);
  }

  void open(Catalogue offered) {
    session = new Session(offered, new CallPath(), null);
    photos(8);
    rows("CREATE TABLE texts AS FROM (VALUES (1, 'a'), (2, 'b c'), (3, '')) v(id, text)");
  }

  @AfterEach
  void close() {
    session.close();
  }

  void photos(int count) {
    rows(
        "CREATE OR REPLACE TABLE photos AS SELECT range AS id, encode(range::VARCHAR) AS img"
            + (" FROM range(" + count + ")"));
  }

  /** The last result's rows, each with its values between spaces. Counting starts afresh. */
  List<String> rows(String script) {
    functions.inputs.clear();
    List<String> lines = new ArrayList<>();
    for (Script.Statement statement : session.split(script).statements()) {
      session.run(
          statement.sql(),
          rows -> {
            lines.clear();
            header = rows.columns().stream().map(Column::name).toList();
            while (rows.next()) {
              StringJoiner line = new StringJoiner(" ");
              for (int i = 0; i < header.size(); i++) {
                line.add(Objects.toString(rows.text(i), "NULL"));
              }
              lines.add(line.toString());
            }
          });
    }
    return lines;
  }

  int inputs(String function) {
    return functions.inputs.count(function);
  }

  AbstractThrowableAssert<?, ?> failureOf(String script) {
    return assertThatThrownBy(() -> rows(script))
        .isInstanceOf(SqlException.class)
        .hasMessageNotContaining("infergate$");
  }
}
