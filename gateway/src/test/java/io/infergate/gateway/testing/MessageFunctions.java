package io.infergate.gateway.testing;

import io.infergate.api.Caller;
import io.infergate.api.Default;
import io.infergate.api.Fault;
import io.infergate.api.Image;
import io.infergate.api.Udf;
import io.infergate.api.UdfException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Functions for the JSON interfaces, with handles by which a test holds and watches them. */
public final class MessageFunctions {
  public record Word(int position, String word) {}

  public final CompletableFuture<Void> gate = new CompletableFuture<>();
  public final List<Caller> held = new CopyOnWriteArrayList<>();
  public final BlockingQueue<String> feed = new LinkedBlockingQueue<>();
  public final List<Integer> batchSizes = new CopyOnWriteArrayList<>();
  public final AtomicInteger overloadsLeft = new AtomicInteger();
  public final AtomicInteger produced = new AtomicInteger();
  public final AtomicInteger streamsClosed = new AtomicInteger();

  @Udf(description = "A \"quoted\" <text>")
  public int scaled(int value, @Default("10") int times, @Default("0") int plus) {
    return Math.multiplyExact(value, times) + plus;
  }

  @Udf
  public String describe(Image image, String label, Optional<Double> weight) {
    return label + ":" + image.bytes().length + weight.map(known -> ":" + known).orElse("");
  }

  @Udf
  public boolean contains(String text, String part) {
    return text.contains(part);
  }

  @Udf
  public List<Word> words(String text) {
    return lazyWords(text).toList();
  }

  @Udf
  public Stream<Word> lazyWords(String text) {
    List<String> words = Arrays.stream(text.split(" ")).filter(w -> !w.isEmpty()).toList();
    return IntStream.range(0, words.size()).mapToObj(i -> new Word(i, checked(words.get(i))));
  }

  /** Gives what the test feeds it, up to a full stop. */
  @Udf
  public Stream<String> fed(String unused) {
    return Stream.generate(this::take).takeWhile(text -> !text.equals("."));
  }

  @Udf
  public Stream<String> endless(int size) {
    return Stream.generate(() -> "x".repeat(size))
        .peek(row -> produced.incrementAndGet())
        .onClose(streamsClosed::incrementAndGet);
  }

  @Udf
  public CompletionStage<String> gated(String text) {
    held.add(Caller.current());
    return text.equals("now") ? CompletableFuture.completedStage(text) : gate.thenApply(x -> text);
  }

  @Udf(batch = true, concurrency = 1)
  public List<String> together(List<String> texts) {
    batchSizes.add(texts.size());
    return texts.stream().map(this::checked).toList();
  }

  private String checked(String word) {
    if (word.equals("busy") && overloadsLeft.getAndDecrement() > 0) {
      throw new UdfException(Fault.OVERLOAD, "no room");
    }
    return switch (word) {
      case "bad" -> throw new UdfException(Fault.BAD_INPUT, "a bad word");
      case "bug" -> throw new IllegalStateException("a bug");
      case "gone" -> throw new UdfException(Fault.MODEL_UNAVAILABLE, "the model is gone");
      default -> word;
    };
  }

  private String take() {
    try {
      return feed.take();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
