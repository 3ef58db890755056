package io.infergate.gateway.flight;

import static io.infergate.gateway.testing.Batches.each;
import static io.infergate.gateway.testing.Batches.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.infergate.api.Udf;
import io.infergate.gateway.function.UnboxedBody;
import io.infergate.gateway.testing.TestServer;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Functions of primitives take a path of their own, which must give the same answers. */
class PrimitiveFunctionTest {
  public static final class Functions {
    @Udf
    public boolean sameBoolean(boolean value) {
      return value;
    }

    @Udf
    public byte sameByte(byte value) {
      return value;
    }

    @Udf
    public short sameShort(short value) {
      return value;
    }

    @Udf
    public int sameInt(int value) {
      return value;
    }

    @Udf
    public long sameLong(long value) {
      return value;
    }

    @Udf
    public float sameFloat(float value) {
      return value;
    }

    @Udf
    public static double sameDouble(double value) {
      return value;
    }

    @Udf
    public double mixed(boolean negate, byte divisor, long whole, float part) {
      long quotient = whole / divisor;
      return (negate ? -1 : 1) * (quotient + (double) part);
    }
  }

  @AutoClose private static final TestServer SERVER = new TestServer(new Functions());
  private final Random random = new Random(20270104);

  @Test
  void everyPrimitiveComesBack() {
    comesBack("same_boolean", random::nextBoolean);
    comesBack("same_byte", () -> (byte) random.nextInt());
    comesBack("same_short", () -> (short) random.nextInt());
    comesBack("same_int", random::nextInt);
    comesBack("same_long", random::nextLong);
    comesBack("same_float", () -> Float.intBitsToFloat(random.nextInt()));
    comesBack("same_double", () -> Double.longBitsToDouble(random.nextLong()));
  }

  @Test
  void aFailedRowIsNamedOrSkippedAndANullGetsNoCall() {
    var rows =
        List.of(
            row(true, (byte) 2, 9L, 0.5f), row(false, null, 1L, 0f), row(false, (byte) 0, 1L, 0f));

    assertThat(SERVER.call("mixed", rows.subList(0, 2))).containsExactly(-4.5, null);
    assertThat(SERVER.call("try_mixed", rows)).containsExactly(-4.5, null, null);
    assertThatThrownBy(() -> SERVER.call("mixed", rows))
        .hasMessageContaining("mixed failed on row 3: java.lang.ArithmeticException");
  }

  private void comesBack(String name, Supplier<Object> next) {
    assertThat(SERVER.catalogue.resolve(name).function().body()).isInstanceOf(UnboxedBody.class);
    for (int rows : new int[] {1, 9, 70_001}) {
      Object[] values =
          Stream.generate(() -> random.nextInt(5) == 0 ? null : next.get()).limit(rows).toArray();
      for (var dialect : List.of(TestServer.DATABEND, TestServer.RISINGWAVE)) {
        assertThat(SERVER.exchange(dialect, name, List.of(each(values))).columns().get(0).toArray())
            .as(name)
            .isEqualTo(values);
      }
    }
  }
}
