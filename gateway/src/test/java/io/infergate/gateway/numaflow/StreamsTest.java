package io.infergate.gateway.numaflow;

import static io.infergate.gateway.testing.TestServer.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.grpc.Status;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.numaflow.MapClient.Response;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The three modes, flow control, and the server's life from start to shutdown. */
class StreamsTest extends MapFixture {
  @ParameterizedTest
  @ValueSource(strings = {"unary", "stream", "batch"})
  void fiveHundredMessagesAreAtWorkTogether(String mode) {
    var stream = serve("gated", "mode=" + mode);
    List<String> ids = IntStream.range(0, 500).mapToObj(String::valueOf).toList();
    ids.forEach(id -> stream.send(id, id));
    await("all are at work", () -> functions.held.size() == 500);
    assertThat(client.isReady()).isTrue();
    functions.gate.complete(null);

    List<Response> responses = stream.next(mode.equals("stream") ? 1000 : 500);
    assertThat(responses.stream().filter(response -> !response.end()))
        .allSatisfy(r -> assertThat(r.show()).containsExactly("ok {'gated':'" + r.id() + "'}"))
        .extracting(Response::id)
        .containsExactlyInAnyOrderElementsOf(ids);
    stream.call.halfClose();
    assertThat(stream.status().isOk()).isTrue();
  }

  @Test
  void aSlowMessageDelaysNoOther() {
    var stream = serve("gated");
    stream.send("slow", "later");
    assertThat(stream.ask("now")).containsExactly("ok {'gated':'now'}");
  }

  @Test
  void eachMessageIsAQueryOfItsOwnSoThatItsLocationIsCheckedAgain() {
    List.of("now", "now").forEach(serve("gated")::ask);
    assertThat(functions.held)
        .extracting(caller -> caller.query())
        .hasSize(2)
        .doesNotHaveDuplicates();
  }

  @Test
  void streamModeSendsEachRowWhenItIsReady() {
    var stream = serve("fed", "mode=stream");
    stream.send("1", "");
    for (String row : List.of("a", "b")) {
      functions.feed.add(row);
      assertThat(stream.next().show()).containsExactly("ok {'fed':'" + row + "'}");
    }
    functions.feed.add(".");
    assertThat(stream.next()).isEqualTo(new Response("1", List.of(), false, true));

    var words = serve("lazy_words", "mode=stream");
    assertThat(words.ask("")).containsExactly(DROPPED);
    assertThat(words.next().end()).isTrue();
    assertThat(words.ask("a bad")).containsExactly("ok {'position':0,'word':'a'}");
    assertThat(words.next().show().get(0)).startsWith("error");
    assertThat(words.next().end()).isTrue();
  }

  @Test
  void batchModeAnswersEveryIdOnceAndThenEnds() {
    var stream = serve("together", "mode=batch");
    for (int size : new int[] {3000, 0, 2}) {
      IntStream.range(0, size).forEach(i -> stream.send("" + i, i == 1 ? "bad" : "w" + i));
      stream.endBatch();
      List<Response> responses = stream.next(size);
      assertThat(responses).extracting(Response::id).doesNotHaveDuplicates();
      for (Response response : responses) {
        String id = response.id();
        assertThat(response.show().get(0))
            .startsWith(id.equals("1") ? "error" : "ok {'together':'w" + id + "'}");
      }
      assertThat(stream.next()).isEqualTo(new Response("", List.of(), false, true));
    }
    assertThat(functions.batchSizes).anyMatch(size -> size > 1);
  }

  @Test
  void aFaultThatIsNotTheMessagesEndsTheStream() {
    var stream = serve("words");
    stream.send("1", "gone");
    Status status = stream.status();
    assertThat(status.getCode()).isEqualTo(Status.Code.UNAVAILABLE);
    assertThat(status.getDescription()).contains("the model is gone");
    assertThat(client.open().ask("a")).hasSize(1);
  }

  @Test
  void overloadIsWaitedOutWithoutRepeatingRows() {
    functions.overloadsLeft.set(3);
    assertThat(serve("lazy_words").ask("a busy")).hasSize(2).allMatch(r -> r.startsWith("ok"));

    functions.overloadsLeft.set(3);
    var stream = serve("lazy_words", "mode=stream");
    assertThat(stream.ask("a busy")).containsExactly("ok {'position':0,'word':'a'}");
    assertThat(stream.next().show()).containsExactly("ok {'position':1,'word':'busy'}");
    assertThat(stream.next().end()).isTrue();
  }

  @Test
  void aClientThatStopsReadingStopsTheWork() throws InterruptedException {
    var endless = serve("endless", "mode=stream");
    endless.send("1", "{\"size\": 100000}");
    assertThat(onceSteady(functions.produced::get)).isLessThan(50);
    assertThat(endless.next(100)).hasSize(100);
    endless.call.cancel("enough", null);
    await("the stream is closed", () -> functions.streamsClosed.get() == 1);

    functions.gate.complete(null);
    var many = serve("gated");
    IntStream.range(0, 3000).forEach(i -> many.send("" + i, "x".repeat(10_000)));
    assertThat(onceSteady(functions.held::size)).isLessThan(1500);
    assertThat(client.isReady()).isTrue();
    assertThat(many.next(3000)).extracting(Response::id).doesNotHaveDuplicates();
  }

  @Test
  void aBrokenStreamsWorkIsDroppedAndItsMessagesCanComeAgain() {
    var first = serve("gated");
    first.send("id", "a");
    await("it is at work", () -> functions.held.size() == 1);
    first.call.cancel("lost", null);
    await("its caller leaves", () -> functions.held.get(0).hasLeft());
    functions.gate.complete(null);
    assertThat(client.open().ask("a")).containsExactly("ok {'gated':'a'}");
  }

  @Test
  void shutdownAnswersWhatWasAcceptedAndTheRestOfItsBatch() {
    var stream = serve("gated", "mode=batch");
    stream.send("1", "a");
    await("it is at work", () -> functions.held.size() == 1);
    CompletableFuture<Void> closing = CompletableFuture.runAsync(server::close);
    await("shutdown begins", () -> !Files.exists(folder.resolve("mapper-server-info")));
    stream.send("2", "b");
    stream.endBatch();
    functions.gate.complete(null);
    assertThat(stream.next(2)).extracting(Response::id).containsExactlyInAnyOrder("1", "2");
    assertThat(stream.next().end()).isTrue();
    assertThat(stream.status().getCode()).isEqualTo(Status.Code.UNAVAILABLE);
    closing.join();
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void theInfoFileWaitsForTheModels() throws IOException {
    Path info = Files.writeString(folder.resolve("mapper-server-info"), "from the last run");
    loading = new CompletableFuture<>();
    var started = CompletableFuture.supplyAsync(() -> serve("cat", "mode=stream"));
    await("the models are awaited", () -> loading.getNumberOfDependents() > 0);
    try (MapClient early = new MapClient(folder.resolve("mapstream.sock"))) {
      assertThat(early.isReady()).isFalse();
      assertThat(info).doesNotExist();
      loading.complete(null);
      started.join();
      assertThat(early.isReady()).isTrue();
    }
    assertThat(Files.readString(info)).endsWith("{\"MAP_MODE\":\"stream-map\"}}U+005C__END__");

    loading = CompletableFuture.failedFuture(new UdfException(Fault.MODEL_UNAVAILABLE, "damaged"));
    assertThatThrownBy(() -> serve("cat")).isInstanceOf(UdfException.class).hasMessage("damaged");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aBreachOfTheProtocolIsNamed() {
    var unary = serve("cat");
    unary.endBatch();
    assertThat(unary.status().getDescription()).contains("--mode batch");
    var rude = client.new Stream();
    rude.send("1", "a");
    assertThat(rude.status().getDescription()).contains("handshake");
  }

  @Test
  void metricsCarryTheVertexsLabels() throws IOException {
    environment.put("NUMAFLOW_VERTEX_NAME", "split");
    environment.put("NUMAFLOW_REPLICA", "2");
    var stream = serve("words", "metrics_port=0");
    List.of("a", "b", "", "bad").forEach(stream::ask);
    URI address = URI.create("http://127.0.0.1:" + server.metricsPort().getAsInt() + "/metrics");
    try (InputStream metrics = address.toURL().openStream()) {
      String line = "_count{function=\"words\",outcome=\"%s\",replica=\"2\",vertex=\"split\"} %d";
      assertThat(new String(metrics.readAllBytes(), StandardCharsets.UTF_8))
          .contains(
              line.formatted("ok", 2), line.formatted("dropped", 1), line.formatted("error", 1));
    }
  }

  private static int onceSteady(IntSupplier count) throws InterruptedException {
    int before;
    do {
      before = count.getAsInt();
      Thread.sleep(400);
    } while (before == 0 || count.getAsInt() != before);
    return before;
  }
}
