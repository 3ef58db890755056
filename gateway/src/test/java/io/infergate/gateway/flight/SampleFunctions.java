package io.infergate.gateway.flight;

import io.infergate.api.Decimal;
import io.infergate.api.Default;
import io.infergate.api.Dimensions;
import io.infergate.api.Embedding;
import io.infergate.api.Fault;
import io.infergate.api.PreparedBy;
import io.infergate.api.Udf;
import io.infergate.api.UdfException;
import io.vertx.core.Context;
import java.math.BigDecimal;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** What the Flight tests call. */
public final class SampleFunctions {
  public record Mark(int index, String text) {}

  final CompletableFuture<Void> gate = new CompletableFuture<>();
  final AtomicInteger calls = new AtomicInteger();
  final AtomicLong produced = new AtomicLong();
  final AtomicInteger streamsClosed = new AtomicInteger();

  @Udf(description = "Adds")
  public int add(int a, @Default("1") int b) {
    return a + b;
  }

  @Udf
  public int size(byte[] bytes) {
    if (bytes.length == 13) {
      throw new UdfException(Fault.BAD_INPUT, "unlucky: 100% 猫");
    }
    return bytes.length;
  }

  @Udf
  public byte[] same(byte[] bytes) {
    return bytes;
  }

  /** As many rows as the first byte says, each naming the input's size. */
  @Udf
  public List<Mark> marks(byte[] bytes) {
    return IntStream.range(0, bytes[0]).mapToObj(i -> new Mark(i, "size " + size(bytes))).toList();
  }

  @Udf
  public int count(List<List<String>> texts) {
    return texts.size();
  }

  @Udf
  @Dimensions(3)
  public Embedding vector(float x) {
    return Embedding.of(x, 0, 1);
  }

  @Udf
  public String money(@Decimal(precision = 10, scale = 2) BigDecimal amount) {
    return amount.toPlainString();
  }

  @Udf
  public boolean onEventLoop() {
    return Context.isOnEventLoopThread();
  }

  @Udf
  public CompletionStage<Integer> gated(byte[] bytes) {
    calls.incrementAndGet();
    return gate.thenApply(unused -> bytes.length);
  }

  @Udf
  public Stream<Long> upTo(long end) {
    return LongStream.range(0, Math.abs(end))
        .boxed()
        .map(n -> produced.incrementAndGet() > 0 && end < 0 && n == 2 ? Long.parseLong("x") : n)
        .onClose(streamsClosed::incrementAndGet);
  }

  public int measure(byte[] bytes) {
    calls.incrementAndGet();
    return size(bytes);
  }

  @Udf
  public boolean fits(@PreparedBy("measure") int size, int room) {
    return size <= room;
  }
}
