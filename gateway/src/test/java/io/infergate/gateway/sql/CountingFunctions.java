package io.infergate.gateway.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import io.infergate.api.Caller;
import io.infergate.api.Default;
import io.infergate.api.Embedding;
import io.infergate.api.Fault;
import io.infergate.api.Image;
import io.infergate.api.PreparedBy;
import io.infergate.api.Udf;
import io.infergate.api.UdfException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Functions of every shape that count their inputs. A "photo" is a number in ASCII. */
public final class CountingFunctions {
  private static final List<String> NAMES = List.of("cat", "dog", "cup");

  final Multiset<String> inputs = ConcurrentHashMultiset.create();
  final AtomicLong streamed = new AtomicLong();
  final CountDownLatch streamClosed = new CountDownLatch(1);
  public final CountDownLatch hanging = new CountDownLatch(1);
  private final CountDownLatch company = new CountDownLatch(8);
  private final AtomicLong tickets = new AtomicLong();

  public record Found(String name, int score) {}

  public record Parts(long half, long rest, String sign) {}

  public record Echo(long x, long next) {}

  /** Photo n has n % 4 objects. */
  @Udf
  public List<Found> objects(Image image, @Default("0") int least) {
    int number = look("objects", image);
    return IntStream.range(0, number % 4)
        .mapToObj(i -> new Found(NAMES.get((number + i) % 3), number * 10 + i))
        .filter(found -> found.score >= least)
        .toList();
  }

  @Udf
  public int size(Image image) {
    return look("size", image);
  }

  @Udf
  public Embedding photoVector(Image image) {
    return Embedding.of(look("photo", image) % 5, 1);
  }

  @Udf
  public Embedding textVector(String text) {
    inputs.add("text");
    return Embedding.of(text.length() % 5, 1);
  }

  @Udf
  public boolean fits(
      @PreparedBy("photoVector") Embedding photo,
      @PreparedBy("textVector") Embedding text,
      @Default("0") int slack) {
    inputs.add("fits");
    return Math.abs(photo.get(0) - text.get(0)) <= slack;
  }

  @Udf
  public float gap(
      @PreparedBy("photoVector") Embedding photo, @PreparedBy("textVector") Embedding text) {
    return Math.abs(photo.get(0) - text.get(0));
  }

  @Udf
  public long twice(long x) {
    inputs.add("twice");
    return 2 * x;
  }

  @Udf
  public boolean divides(long x, long by) {
    return x % by == 0;
  }

  @Udf
  public Parts parts(long x) {
    inputs.add("parts");
    return new Parts(x / 2, x % 2, x < 0 ? "minus" : "plus");
  }

  @Udf
  public Echo echo(long x) {
    return new Echo(x, x + 1);
  }

  @Udf
  public List<String> words(String text) {
    inputs.add("words");
    return Splitter.on(' ').omitEmptyStrings().splitToList(text);
  }

  @Udf
  public Optional<Long> ifEven(long x) {
    return Optional.of(x).filter(value -> value % 2 == 0);
  }

  @Udf
  public Stream<Long> upTo(long end) {
    return LongStream.range(0, end)
        .peek(unused -> streamed.incrementAndGet())
        .boxed()
        .onClose(streamClosed::countDown);
  }

  @Udf(seesNulls = true)
  public long orZero(Long x) {
    return x == null ? 0 : x;
  }

  @Udf(deterministic = false)
  public long ticket(long unused) {
    return tickets.incrementAndGet();
  }

  /** Whether eight rows are in progress at once. */
  @Udf(concurrency = 64)
  public boolean hasCompany(byte[] unused) throws InterruptedException {
    company.countDown();
    return company.await(30, TimeUnit.SECONDS);
  }

  @Udf
  public long hang(long x) throws InterruptedException {
    hanging.countDown();
    while (!Caller.current().hasLeft()) {
      Thread.sleep(5);
    }
    return x;
  }

  private int look(String counter, Image image) {
    inputs.add(counter);
    try {
      return Integer.parseInt(new String(image.bytes(), UTF_8));
    } catch (NumberFormatException e) {
      throw new UdfException(Fault.BAD_INPUT, "not a photo", e);
    }
  }
}
