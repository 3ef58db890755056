package io.infergate.gateway.flight;

import static io.infergate.gateway.testing.Batches.each;
import static io.infergate.gateway.testing.Batches.row;
import static io.infergate.gateway.testing.TestServer.DATABEND;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.infergate.gateway.testing.TestServer;
import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.SqlType.Scalar;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.arrow.flight.Criteria;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightRuntimeException;
import org.apache.arrow.flight.FlightStatusCode;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ViewVarCharVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class DatabendDialectTest {
  @AutoClose private static final TestServer SERVER = new TestServer(new SampleFunctions());

  @Test
  void describesArgumentsThenOneResult() {
    assertThat(schema("add").toString())
        .startsWith("Schema<a: Int(32, true), output: Int(32, true)>");
    assertThat(schema("try_add/2").getCustomMetadata())
        .isEqualTo(Map.of("x-databend-udf-input-count", "2"));
    assertThat(schema("marks").getFields().get(1))
        .hasToString("output: List<item: Struct<index: Int(32, true) not null, text: Utf8>>");
    Field vector = schema("vector").getFields().get(1);
    assertThat(vector)
        .hasToString("output: FixedSizeList(3)<item: FloatingPoint(SINGLE) not null>");
    assertThat(vector.getMetadata()).isEqualTo(Map.of("Extension", "Vector"));
  }

  @Test
  void listsEveryHandler() {
    List<String> handlers = new ArrayList<>();
    SERVER
        .client
        .listFlights(Criteria.ALL)
        .forEach(info -> handlers.addAll(info.getDescriptor().getPath()));
    assertThat(handlers)
        .contains("add", "add/2", "try_add", "try_add/2", "marks")
        .doesNotHaveDuplicates();
  }

  @Test
  void answersEveryRowOfEveryBatchInOrder() {
    var large = IntStream.range(0, 300_000).mapToObj(n -> row(n, n)).toList();
    var answer =
        SERVER.exchange(
            DATABEND, "add/2", List.of(large, List.of(), List.of(row(1, null), row(1, 2))));
    List<Object> sums = answer.columns().get(0);
    assertThat(sums.subList(0, 300_000))
        .isEqualTo(IntStream.range(0, 300_000).mapToObj(n -> 2 * n).toList());
    assertThat(sums.subList(300_000, sums.size())).containsExactly(null, 3);
  }

  @Test
  void noInputGivesASchemaAndNoRows() {
    var answer = SERVER.exchange(DATABEND, "add", List.of());
    assertThat(answer.schema().getFields()).hasSize(1);
    assertThat(answer.batchSizes()).isEmpty();
  }

  @Test
  void carriesAValueOfFortyMebibytes() {
    byte[] large = new byte[40 << 20];
    new Random(1).nextBytes(large);
    assertThat(SERVER.call("same", each(new byte[0], large, new byte[] {1})))
        .containsExactly(new byte[0], large, new byte[] {1});
  }

  @Test
  void functionsNeverRunOnAnEventLoop() {
    assertThat(SERVER.call("on_event_loop", List.of(row()))).containsExactly(false);
  }

  @Test
  void answersTheProbesAndReadsStringViews() {
    ViewVarCharVector texts = new ViewVarCharVector("arg1", SERVER.allocator);
    texts.allocateNew();
    texts.setSafe(0, "short".getBytes(UTF_8));
    texts.setSafe(2, "longer than twelve bytes: 猫".getBytes(UTF_8));
    assertThat(send("builtin_echo", 3, Scalar.VARCHAR, texts))
        .containsExactly("short", null, "longer than twelve bytes: 猫");
    assertThat(send("builtin_healthy", 1, Scalar.INT)).containsExactly(1);
  }

  @Test
  void takesWiderIntegersWhileTheyFit() {
    assertThat(send("try_add", 2, Scalar.INT, longs(41, 1L << 40))).containsExactly(42, null);
  }

  @Test
  void aBadRowIsNamedAcrossBatches() {
    var batches = List.of(each(new byte[1], new byte[2]), each(new byte[3], new byte[13]));
    fails(
        () -> SERVER.exchange(DATABEND, "size", batches),
        FlightStatusCode.INVALID_ARGUMENT,
        "size failed on row 4: unlucky: 100% 猫");
    assertThat(SERVER.exchange(DATABEND, "try_size", batches).columns().get(0))
        .containsExactly(1, 2, 3, null);
  }

  @Test
  void mistakesInTheCallAreNamed() {
    fails(
        () -> schema("nope"),
        FlightStatusCode.NOT_FOUND,
        "there is no function named 'nope'; there are add, count");
    fails(
        () -> send("nope", 1, Scalar.INT, longs(1)),
        FlightStatusCode.NOT_FOUND,
        "no function named 'nope'");
    fails(
        () -> schema("add/3"),
        FlightStatusCode.INVALID_ARGUMENT,
        "add(a INT [, b INT = 1]) -> INT does not take");
    fails(
        () -> send("add", 1, Scalar.INT, longs(1), longs(2)),
        FlightStatusCode.INVALID_ARGUMENT,
        "add takes 1 argument but got 2; use the handler add/2");
    fails(
        () -> send("size", 1, Scalar.INT, longs(1)),
        FlightStatusCode.INVALID_ARGUMENT,
        "argument 1 (bytes) of size must be BINARY, but is Int(64, true)");
  }

  private static void fails(Runnable call, FlightStatusCode code, String message) {
    FlightRuntimeException failure = catchThrowableOfType(FlightRuntimeException.class, call::run);
    assertThat(failure).hasMessageContaining(message).hasMessageNotContaining("\tat ");
    assertThat(failure.status().code()).isEqualTo(code);
    assertThat(SERVER.call("add", each(1))).as("the server goes on serving").containsExactly(2);
  }

  private static Schema schema(String handler) {
    return SERVER.client.getInfo(FlightDescriptor.path(handler)).getSchemaOptional().orElseThrow();
  }

  private static BigIntVector longs(long... values) {
    BigIntVector vector = new BigIntVector("arg", SERVER.allocator);
    IntStream.range(0, values.length).forEach(i -> vector.setSafe(i, values[i]));
    return vector;
  }

  private static List<Object> send(
      String handler, int rows, SqlType result, FieldVector... vectors) {
    var exchange = SERVER.client.doExchange(FlightDescriptor.path(handler));
    try (VectorSchemaRoot root = VectorSchemaRoot.of(vectors)) {
      root.setRowCount(rows);
      exchange.getWriter().start(root);
      exchange.getWriter().putNext();
      exchange.getWriter().completed();
    }
    return TestServer.read(exchange.getReader(), result).columns().get(0);
  }
}
