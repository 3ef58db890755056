package io.infergate.gateway.flight;

import static io.infergate.gateway.testing.Batches.each;
import static io.infergate.gateway.testing.Batches.row;
import static io.infergate.gateway.testing.TestServer.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.infergate.gateway.flight.RawCall.Outcome;
import io.infergate.gateway.flight.ipc.FlightData;
import io.infergate.gateway.testing.TestServer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.flatbuf.BodyCompressionMethod;
import org.apache.arrow.flatbuf.CompressionType;
import org.apache.arrow.flight.impl.Flight;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.compression.NoCompressionCodec;
import org.apache.arrow.vector.ipc.message.ArrowBodyCompression;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MalformedMessageTest {
  private static final int INVALID_ARGUMENT = 3;
  private static final ArrowBodyCompression PLAIN = NoCompressionCodec.DEFAULT_BODY_COMPRESSION;

  @AutoClose private static final TestServer SERVER = new TestServer(new SampleFunctions());

  private final List<byte[]> frames = RawCall.messages(SERVER, "size", each((Object) new byte[8]));

  @AfterEach
  void leaksNothingAndHarmsNoOtherCall() {
    assertThat(SERVER.call("add", each(1))).containsExactly(2);
    await("all Arrow memory is released", () -> SERVER.server.arrowBytes() == 0);
  }

  @Test
  void aMessageCutShort() {
    frames.set(2, Arrays.copyOf(frames.get(2), frames.get(2).length - 3));
    refused("ends in the middle of a message");
  }

  @Test
  void aMessageOverTheLimit() {
    frames.set(2, ByteBuffer.allocate(6).put((byte) 0).putInt(-1).array());
    refused("4294967295 bytes is over limits.message_mib, which is 256");
  }

  @Test
  void noDescriptor() {
    frames.remove(0);
    refused("must start with a descriptor");
  }

  @Test
  void aBatchBeforeItsSchema() {
    frames.remove(1);
    refused("one schema, then record batches");
  }

  @Test
  void aRowCountThatTheBodyCannotHold() {
    frames.set(2, batch(Integer.MAX_VALUE, PLAIN, new byte[0], ints(0, 8), new byte[8]));
    refused("claims more values than it holds");
  }

  @Test
  void anOffsetPastTheData() {
    frames.set(2, batch(1, PLAIN, new byte[0], ints(0, Integer.MAX_VALUE - 16), new byte[8]));
    refused("argument 1 (bytes) of size is malformed Arrow");
  }

  @Test
  void offsetsThatReadTheSameBytesAgain() {
    frames.set(2, batch(3, PLAIN, new byte[] {0b101}, ints(0, 8, 0, 8), new byte[8]));
    refused("is malformed Arrow");
  }

  @Test
  void aSchemaNestedTooDeep() {
    Field field = Field.nullable("leaf", ArrowType.Binary.INSTANCE);
    for (int depth = 0; depth < 200; depth++) {
      field = new Field("list", FieldType.nullable(ArrowType.List.INSTANCE), List.of(field));
    }
    frames.set(1, RawCall.bytes(FlightData.frame(new Schema(List.of(field)))));
    refused("over 32 levels deep");
  }

  @Test
  void aCompressedBodyThatClaimsATerabyte() {
    var zstd = new ArrowBodyCompression(CompressionType.ZSTD, BodyCompressionMethod.BUFFER);
    frames.set(2, batch(1, zstd, new byte[0], ints(0, 256), ints(0, 256)));
    refused("Arrow IPC compression is not supported");
  }

  @Test
  void aCompressedGrpcMessage() {
    frames.get(2)[0] = 1;
    refused("gRPC compression is not supported");
  }

  @Test
  void sixtyFourBitDecimalsAreNotMalformed() {
    List<byte[]> money = RawCall.messages(SERVER, "money", List.of(row((Object) null)));
    money.set(
        1,
        RawCall.bytes(
            FlightData.frame(
                new Schema(List.of(Field.nullable("arg1", new ArrowType.Decimal(10, 2, 64)))))));
    money.set(2, batch(1, PLAIN, new byte[0], ints(12345, 0)));
    assertThat(send(money)).isEqualTo(new Outcome(0, ""));
  }

  @Test
  void anyDamagedByteGivesAnAnswerOrTheCallersFault() {
    Random random = new Random(20270102);
    var texts = List.of(List.of("a", "bc"), List.of(), List.of("def"));
    for (int attempt = 0; attempt < 400; attempt++) {
      List<byte[]> damaged = RawCall.messages(SERVER, "count", each(texts, null, texts));
      byte[] frame = damaged.get(1 + random.nextInt(2));
      int position = 5 + random.nextInt(frame.length - 5);
      frame[position] = (byte) (random.nextBoolean() ? random.nextInt(256) : 0x7f);
      Outcome outcome = send(damaged);
      assertThat(outcome.status()).as("attempt %d: %s", attempt, outcome).isIn(0, INVALID_ARGUMENT);
    }
  }

  private void refused(String reason) {
    Outcome outcome = send(frames);
    assertThat(outcome.message()).contains(reason);
    assertThat(outcome.status()).isEqualTo(INVALID_ARGUMENT);
  }

  private static Outcome send(List<byte[]> frames) {
    try (RawCall call = new RawCall(SERVER)) {
      call.send(frames);
      return call.outcome().orTimeout(30, TimeUnit.SECONDS).join();
    }
  }

  private static byte[] ints(int... values) {
    ByteBuffer bytes = ByteBuffer.allocate(4 * values.length).order(ByteOrder.LITTLE_ENDIAN);
    Arrays.stream(values).forEach(bytes::putInt);
    return bytes.array();
  }

  /** A batch of one column with these buffers, whatever its header claims. */
  private static byte[] batch(int rows, ArrowBodyCompression compression, byte[]... contents) {
    List<ArrowBuf> buffers =
        Arrays.stream(contents)
            .map(bytes -> SERVER.allocator.buffer(bytes.length).writerIndex(bytes.length))
            .toList();
    try (var batch =
        new ArrowRecordBatch(
            rows,
            List.of(new ArrowFieldNode(rows, contents[0].length)),
            buffers,
            compression,
            true,
            false)) {
      ByteBuffer body = ByteBuffer.allocate((int) batch.computeBodyLength());
      for (int i = 0; i < contents.length; i++) {
        body.put((int) batch.getBuffersLayout().get(i).getOffset(), contents[i]);
      }
      return RawCall.frame(
          Flight.FlightData.newBuilder()
              .setDataHeader(
                  ByteString.copyFrom(
                      MessageSerializer.serializeMetadata(batch, IpcOption.DEFAULT)))
              .setDataBody(ByteString.copyFrom(body))
              .build());
    }
  }
}
