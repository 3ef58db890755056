package io.infergate.gateway.sql.duckdb;

import com.sun.jna.Pointer;
import io.infergate.gateway.sql.duckdb.CApi.Handle;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** A result column, with its type as DuckDB spells it. */
public record Column(String name, String type) {
  private static final Pattern NUMBER =
      Pattern.compile("U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)|FLOAT|DOUBLE|DECIMAL\\(.*\\)");
  private static final Pattern VECTOR = Pattern.compile("(FLOAT|DOUBLE)\\[\\d*]");
  private static final Pattern NESTED = Pattern.compile("(STRUCT|TUPLE|MAP)\\(.*|.*]|VARIANT|JSON");

  public boolean isBlob() {
    return type.equals("BLOB");
  }

  public boolean holdsBlobs() {
    return type.contains("BLOB");
  }

  public boolean isBoolean() {
    return type.equals("BOOLEAN");
  }

  public boolean isNumber() {
    return NUMBER.matcher(type).matches();
  }

  public boolean isVector() {
    return VECTOR.matcher(type).matches();
  }

  public boolean isNested() {
    return NESTED.matcher(type.replace('\n', ' ')).matches();
  }

  static List<Column> of(Handle schema) {
    List<Column> columns = new ArrayList<>();
    for (long i = 0, count = CApi.number("schema_get_count", schema); i < count; i++) {
      long[] name = new long[2];
      Pointer type = CApi.borrow("schema_get_field", schema, i, name);
      columns.add(new Column(CApi.string(name), CApi.typeText(type)));
    }
    return columns;
  }
}
