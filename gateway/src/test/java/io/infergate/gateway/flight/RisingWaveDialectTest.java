package io.infergate.gateway.flight;

import static io.infergate.gateway.testing.Batches.each;
import static io.infergate.gateway.testing.Batches.row;
import static io.infergate.gateway.testing.TestServer.RISINGWAVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.infergate.gateway.testing.TestServer;
import java.util.List;
import org.apache.arrow.flight.Action;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightInfo;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RisingWaveDialectTest {
  @AutoClose private static final TestServer SERVER = new TestServer(new SampleFunctions());

  @Test
  void speaksVersionTwo() {
    assertThat(SERVER.client.doAction(new Action("protocol_version")).next().getBody())
        .containsExactly(2);
  }

  @Test
  void describesATableFunctionWithNullableFields() {
    FlightInfo info = SERVER.client.getInfo(FlightDescriptor.path("risingwave/marks"));
    assertThat(info.getDescriptor().getPath()).containsExactly("risingwave/marks");
    assertThat(info.getRecords()).isEqualTo(1);
    assertThat(info.getSchemaOptional().orElseThrow().getFields())
        .hasToString(
            "[bytes: Binary, row: Int(32, true), output: Struct<index: Int(32, true), text: Utf8>]");
  }

  @Test
  void countsRowsAcrossTheWholeExchange() {
    var answer =
        SERVER.exchange(
            RISINGWAVE,
            "marks",
            List.of(
                each(bytes(2, 1_500_001)),
                each(bytes(0, 1_500_002), null),
                each(bytes(1, 1_500_003))));
    assertThat(answer.columns().get(0)).containsExactly(0, 0, 3);
    assertThat(answer.columns().get(1))
        .containsExactly(row(0, "size 1500001"), row(1, "size 1500001"), row(0, "size 1500003"));
    assertThat(answer.batchSizes()).doesNotContain(0);
  }

  @Test
  void noOutputIsASchemaAndNoBatch() {
    var answer = SERVER.exchange(RISINGWAVE, "marks", List.of(each(bytes(0, 1), bytes(0, 2))));
    assertThat(answer.schema().getFields()).hasSize(2);
    assertThat(answer.batchSizes()).isEmpty();
  }

  @Test
  void aScalarHasAnErrorColumnOnlyWhenARowFails() {
    var good = each(new byte[1], new byte[2]);
    assertThat(SERVER.exchange(RISINGWAVE, "size", List.of(good, good)).schema().getFields())
        .hasSize(1);

    var batches = List.of(good, each(new byte[13], new byte[4]), good);
    var answer = SERVER.exchange(RISINGWAVE, "size", batches);
    assertThat(answer.columns().get(0)).containsExactly(1, 2, null, 4, 1, 2);
    assertThat(answer.columns().get(1))
        .containsExactly(null, null, "size failed on row 3: unlucky: 100% 猫", null, null, null);
    assertThat(SERVER.exchange(RISINGWAVE, "try_size", batches).schema().getFields()).hasSize(1);
  }

  @Test
  void aBadRowFailsATableFunctionButNotItsTwin() {
    var batches = List.of(each(1L, -5L, 2L));
    assertThatThrownBy(() -> SERVER.exchange(RISINGWAVE, "up_to", batches))
        .hasMessageContaining("up_to failed on row 2");
    assertThat(SERVER.exchange(RISINGWAVE, "try_up_to", batches).columns().get(0))
        .containsExactly(0, 2, 2);
  }

  private static byte[] bytes(int first, int size) {
    byte[] bytes = new byte[size];
    bytes[0] = (byte) first;
    return bytes;
  }
}
