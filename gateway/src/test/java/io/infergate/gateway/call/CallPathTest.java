package io.infergate.gateway.call;

import static io.infergate.gateway.testing.Batches.each;
import static io.infergate.gateway.testing.Batches.row;
import static io.infergate.gateway.testing.TestServer.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import io.infergate.api.Caller;
import io.infergate.api.Decimal;
import io.infergate.api.Default;
import io.infergate.api.Fault;
import io.infergate.api.PreparedBy;
import io.infergate.api.Udf;
import io.infergate.api.UdfException;
import io.infergate.builtin.ArithmeticFunctions;
import io.infergate.gateway.arrow.ArrowTypes;
import io.infergate.gateway.binding.CatalogueBuilder;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.function.Form;
import io.infergate.gateway.testing.Batches;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CallPathTest {
  public record Word(int position, String text) {}

  public static final class Functions {
    final AtomicInteger calls = new AtomicInteger();
    final AtomicInteger closed = new AtomicInteger();
    final AtomicInteger inProgress = new AtomicInteger();
    final AtomicInteger mostInProgress = new AtomicInteger();
    final List<Object> seen = new CopyOnWriteArrayList<>();
    final CountDownLatch release = new CountDownLatch(1);

    @Udf
    public String shout(String text, @Default("!") String end, Optional<Integer> times)
        throws IOException {
      calls.incrementAndGet();
      if (text.equals("bad")) {
        throw new IOException("no voice");
      }
      if (text.equals("busy")) {
        throw new UdfException(Fault.OVERLOAD, "too busy");
      }
      return text.isEmpty() ? null : text + end.repeat(times.orElse(1));
    }

    @Udf(seesNulls = true)
    public String orDash(String text) {
      return text == null ? "-" : text;
    }

    @Udf
    public CompletionStage<List<Word>> words(String text) {
      return CompletableFuture.supplyAsync(
          () -> {
            List<Word> words = new ArrayList<>();
            text.lines().forEach(line -> words.add(new Word(words.size(), line.substring(1))));
            return words;
          });
    }

    @Udf
    public Optional<Integer> ifEven(int number) {
      return Optional.of(number).filter(n -> n % 2 == 0);
    }

    @Udf
    public Stream<Integer> countdown(int from) {
      return Stream.iterate(from, n -> n - 1)
          .limit(Math.abs(from))
          .map(n -> calls.incrementAndGet() > 0 && n == -4 ? Integer.parseInt("x") : n)
          .onClose(closed::incrementAndGet);
    }

    @Udf(batch = true)
    public List<Integer> invert(List<Integer> numbers, @Default("100") List<Integer> whole) {
      seen.add(numbers.size());
      return IntStream.range(0, numbers.size())
          .mapToObj(i -> whole.get(i) / numbers.get(i))
          .toList();
    }

    @Udf(batch = true)
    public CompletionStage<List<Integer>> dropsOne(List<Integer> numbers) {
      return CompletableFuture.completedFuture(numbers.subList(1, numbers.size()));
    }

    @Udf
    @Decimal(precision = 4, scale = 2)
    public BigDecimal price(String text) {
      return new BigDecimal(text);
    }

    public int measure(String text) {
      seen.add(text);
      return Integer.parseInt(text);
    }

    @Udf
    public int sum(@PreparedBy("measure") int left, @PreparedBy("measure") int right) {
      return left + right;
    }

    @Udf(concurrency = 3)
    public CompletionStage<Integer> limited(int number) {
      mostInProgress.accumulateAndGet(inProgress.incrementAndGet(), Math::max);
      return CompletableFuture.supplyAsync(
          () -> {
            Uninterruptibles.awaitUninterruptibly(release);
            inProgress.decrementAndGet();
            return number;
          },
          work -> new Thread(work).start());
    }

    @Udf(concurrency = 1)
    public int serial(int number) throws InterruptedException {
      seen.add(number);
      release.await();
      return number;
    }

    @Udf(concurrency = 1, timeoutMillis = 300)
    public int sleeps(int millis) throws InterruptedException {
      Thread.sleep(millis);
      return millis;
    }

    @Udf(concurrency = 1, timeoutMillis = 300)
    public int hangs(int number) {
      Uninterruptibles.awaitUninterruptibly(release);
      return number;
    }

    @Udf(timeoutMillis = 50)
    public CompletionStage<Integer> never(int number) {
      return new CompletableFuture<>();
    }
  }

  private final Functions functions = new Functions();
  private final Catalogue catalogue =
      new CatalogueBuilder().add(functions).add(ArithmeticFunctions.class).build();
  private final CallPath callPath = new CallPath();
  private final BufferAllocator allocator = new RootAllocator();

  @AfterEach
  void leaksNothing() {
    functions.release.countDown();
    allocator.close();
  }

  @Test
  void aNullArgumentGivesNullOrNoRowsWithoutACall() {
    assertThat(run("shout", each("a", null, ""))).containsExactly("a!", null, null);
    assertThat(functions.calls).hasValue(2);
    assertThat(run("words", each((Object) null))).containsExactly(List.of());
    assertThat(run("or_dash", each("a", null))).containsExactly("a", "-");
  }

  @Test
  void omittedArgumentsTakeTheirDefaults() {
    assertThat(run("shout/2", List.of(row("a", "?")))).containsExactly("a?");
    assertThat(run("shout/3", List.of(row("a", "?", 3), row("a", "?", null))))
        .containsExactly("a???", null);
  }

  @Test
  void everyKindOfRowsIsAList() {
    assertThat(run("words", each("-a\n-b", "")))
        .containsExactly(List.of(row(0, "a"), row(1, "b")), List.of());
    assertThat(run("if_even", each(1, 2))).containsExactly(List.of(), List.of(2));
    assertThat(run("countdown", each(2, 0))).containsExactly(List.of(2, 1), List.of());
    assertThat(functions.closed).hasValue(2);
  }

  @Test
  void aFailureNamesTheFunctionTheRowAndTheCause() {
    Call call = open("shout");
    submit(call, each("a", "b")).join();
    assertThatThrownBy(submit(call, each("c", "bad"))::join)
        .cause()
        .hasMessage("shout failed on row 4: java.io.IOException: no voice");
    assertThat(failure("plus_int", List.of(row(Integer.MAX_VALUE, 1))))
        .hasMessage("plus_int failed on row 1: the sum does not fit an INT");
  }

  @Test
  void theTwinSkipsAndCountsOnlyTheBadRows() {
    Call call = open("try_shout");
    assertThat(values(call, submit(call, each("a", "bad", "b", "bad")).join()))
        .containsExactly("a!", null, "b!", null);
    assertThat(call.skippedRows()).isEqualTo(Map.of("java.io.IOException: no voice", 2L));
    assertThat(run("try_words", each("\n", "-a"))).containsExactly(List.of(), List.of(row(0, "a")));
    assertThat(run("try_countdown", each(-3, 1))).containsExactly(List.of(), List.of(1));
  }

  @Test
  void theTwinDoesNotHideOverload() {
    assertThat(failure("try_shout", each("a", "busy"))).hasMessage("try_shout failed: too busy");
  }

  @Test
  void aResultThatDoesNotFitFailsItsRowAndIsNeverRounded() {
    assertThat(run("try_price", each("1.5", "1.555", "100", "1e999999999")))
        .containsExactly(new BigDecimal("1.50"), null, null, null);
  }

  @Test
  void aBatchFunctionSeesAllRowsButTheNullOnesAtOnce() {
    assertThat(run("invert", each(1, null, 4, 50))).containsExactly(100, null, 25, 2);
    assertThat(functions.seen).containsExactly(3);
  }

  @Test
  void aFailedBatchIsPinnedOnItsRow() {
    assertThat(failure("invert", each(1, 2, 0, 4, 5)))
        .hasMessageStartingWith("invert failed on row 3");
    assertThat(run("try_invert", each(1, 2, 0, 4, 0))).containsExactly(100, 50, null, 25, null);
  }

  @Test
  void aWrongResultCountFailsEvenTheTwin() {
    assertThat(failure("try_drops_one", each(1, 2, 3)))
        .hasMessage("try_drops_one failed: it returned 2 results for 3 rows");
  }

  @Test
  void aRepeatedArgumentIsPreparedOnceAndANullRowNotAtAll() {
    assertThat(run("sum", List.of(row("1", "10"), row("2", "10"), row("3", null))))
        .containsExactly(11, 12, null);
    assertThat(functions.seen).containsExactlyInAnyOrder("1", "2", "10");
  }

  @Test
  void aFailedPreparationFailsItsOwnRows() {
    List<List<Object>> rows =
        List.of(row("1", "1"), row("1", "1"), row("x", "1"), row("x", "2"), row("2", "2"));
    assertThat(failure("sum", rows)).hasMessageStartingWith("sum failed on row 3");
    assertThat(run("try_sum", rows)).containsExactly(2, 2, null, null, 4);
  }

  @Test
  void theConcurrencyLimitCountsStagesAcrossCalls() {
    var first = submit(open("limited"), each(1, 2, 3, 4, 5));
    var second = submit(open("try_limited"), each(6, 7, 8));
    await("three calls start", () -> functions.inProgress.get() == 3);
    functions.release.countDown();
    assertThat(first.join().size() + second.join().size()).isEqualTo(8);
    assertThat(functions.mostInProgress).hasValue(3);
  }

  @Test
  void callersTakeTurnsAndOneWhoLeftIsDropped() {
    Caller leaving = new Caller();
    var large = submit(open("serial"), each(1, 2, 3, 4));
    await("the first row starts", () -> !functions.seen.isEmpty());
    var abandoned = submit(callPath.open(catalogue.resolve("serial"), leaving), each(50));
    var small = submit(open("serial"), each(99));
    leaving.leave();
    functions.release.countDown();
    CompletableFuture.allOf(large, small).join();
    assertThat(functions.seen).containsExactly(1, 2, 99, 3, 4);
    assertThatThrownBy(abandoned::join).hasMessageContaining("cancelled");
  }

  @Test
  void aTimeoutFailsTheCallAndFreesTheThread() {
    assertThat(failure("try_sleeps", each(600_000)))
        .hasMessage("try_sleeps failed: it took longer than its timeout of 300 ms");
    await("its one thread is free", () -> succeeds("sleeps"));
    assertThat(failure("never", each(1)).fault()).isEqualTo(Fault.TIMEOUT);
  }

  @Test
  void stuckThreadsRefuseOnlyTheirOwnFunctionUntilTheyReturn() {
    assertThat(failure("hangs", each(1)).fault()).isEqualTo(Fault.TIMEOUT);
    assertThat(failure("hangs", each(2)).fault()).isEqualTo(Fault.OVERLOAD);
    assertThat(run("shout", each("a"))).containsExactly("a!");
    functions.release.countDown();
    await("it recovers", () -> succeeds("hangs"));
  }

  @Test
  void aStreamIsReadOnlyAsFarAsItsPagesAndClosedWithTheCall() throws Exception {
    Call call = open("countdown");
    RowPages pages;
    try (VectorSchemaRoot root = arguments(call.form(), each(1, 0, 1_000_000_000, 5))) {
      pages = call.submitForRows(root.getFieldVectors(), 0, 4).get(30, TimeUnit.SECONDS);
    }
    assertThat(functions.calls).hasValue(0);
    List<Long> inputRows = new ArrayList<>();
    while (inputRows.size() < 3) {
      inputRows.addAll(pages.next(3 - inputRows.size()).join().inputRows());
    }
    assertThat(inputRows).containsExactly(0L, 2L, 2L);
    assertThat(functions.calls).hasValue(3);
    call.close();
    await("every stream is closed", () -> functions.closed.get() == 4);
  }

  /** On a busy machine, even a quick call may pass a short timeout. */
  private boolean succeeds(String handler) {
    return submit(open(handler), each(1)).handle((answers, failure) -> failure == null).join();
  }

  private Call open(String handler) {
    return callPath.open(catalogue.resolve(handler), new Caller());
  }

  private VectorSchemaRoot arguments(Form form, List<List<Object>> rows) {
    VectorSchemaRoot root =
        VectorSchemaRoot.create(Batches.schema(form, new ArrowTypes()), allocator);
    Batches.fill(root, form, rows);
    return root;
  }

  private CompletableFuture<Answers> submit(Call call, List<List<Object>> rows) {
    try (VectorSchemaRoot root = arguments(call.form(), rows)) {
      return call.submit(root.getFieldVectors(), 0, rows.size());
    }
  }

  private List<Object> values(Call call, Answers answers) {
    var type = call.form().function().result().columnType();
    try (FieldVector vector =
        new ArrowTypes().field("result", type, true).createVector(allocator)) {
      answers.write(vector);
      return Batches.read(type, vector);
    }
  }

  private List<Object> run(String handler, List<List<Object>> rows) {
    Call call = open(handler);
    return values(call, submit(call, rows).join());
  }

  private UdfException failure(String handler, List<List<Object>> rows) {
    try {
      throw new AssertionError("expected a failure, but got " + run(handler, rows));
    } catch (CompletionException e) {
      return (UdfException) e.getCause();
    }
  }
}
