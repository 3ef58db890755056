package io.infergate.gateway.testing;

import io.infergate.gateway.arrow.ArrowTypes;
import io.infergate.gateway.arrow.ColumnReader;
import io.infergate.gateway.arrow.ColumnWriter;
import io.infergate.gateway.function.Form;
import io.infergate.gateway.type.SqlType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;

/** Arrow batches from rows of canonical values, and back. */
public final class Batches {
  private Batches() {}

  public static List<Object> row(Object... values) {
    return Arrays.asList(values);
  }

  /** Rows of one argument each. */
  public static List<List<Object>> each(Object... values) {
    return Arrays.stream(values).map(value -> row(new Object[] {value})).toList();
  }

  public static Schema schema(Form form, ArrowTypes types) {
    return new Schema(
        form.parameters().stream().map(p -> types.field(p.name(), p.type(), true)).toList());
  }

  public static void fill(VectorSchemaRoot root, Form form, List<List<Object>> rows) {
    for (int i = 0; i < form.arity(); i++) {
      int column = i;
      new ColumnWriter(form.parameters().get(i).type(), root.getVector(i))
          .write(rows.size(), row -> rows.get(row).get(column));
    }
    root.setRowCount(rows.size());
  }

  public static List<Object> read(SqlType type, FieldVector vector) {
    return new ArrayList<>(
        Arrays.asList(new ColumnReader("result", type, vector).read(0, vector.getValueCount())));
  }
}
