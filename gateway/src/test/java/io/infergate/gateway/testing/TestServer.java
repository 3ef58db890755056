package io.infergate.gateway.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.infergate.gateway.binding.CatalogueBuilder;
import io.infergate.gateway.call.CallPath;
import io.infergate.gateway.config.Configuration;
import io.infergate.gateway.flight.dialect.DatabendDialect;
import io.infergate.gateway.flight.dialect.Dialect;
import io.infergate.gateway.flight.dialect.RisingWaveDialect;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.function.Form;
import io.infergate.gateway.server.Engine;
import io.infergate.gateway.server.Server;
import io.infergate.gateway.type.SqlType;
import io.infergate.gateway.type.SqlType.Scalar;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.arrow.flight.CallOption;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Location;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.validate.ValidateVectorBufferVisitor;

/** A server on loopback, and flight-core's client to call it. */
public final class TestServer implements AutoCloseable {
  public static final Dialect DATABEND = new DatabendDialect();
  public static final Dialect RISINGWAVE = new RisingWaveDialect();

  /** All that an exchange answered. */
  public record Answer(Schema schema, List<List<Object>> columns, List<Integer> batchSizes) {}

  public final Catalogue catalogue;
  public final Server server;
  public final BufferAllocator allocator = new RootAllocator();
  public final FlightClient client;

  public TestServer(Object functions) {
    this(new CatalogueBuilder().add(functions).build(), Map.of());
  }

  public TestServer(Catalogue catalogue, Map<String, String> settings) {
    this(catalogue, start(catalogue, settings, CompletableFuture.completedFuture(null)));
  }

  public TestServer(Catalogue catalogue, Server server) {
    this.catalogue = catalogue;
    this.server = server;
    this.client =
        FlightClient.builder(allocator, Location.forGrpcInsecure("127.0.0.1", server.port()))
            .build();
  }

  public static Server start(
      Catalogue catalogue, Map<String, String> settings, CompletableFuture<Void> loading) {
    return start(
        catalogue, settings, new Engine(() -> loading, () -> Duration.ZERO, Optional::empty));
  }

  public static Server start(Catalogue catalogue, Map<String, String> settings, Engine engine) {
    Map<String, String> flags = new HashMap<>(Map.of("port", "0"));
    flags.putAll(settings);
    return Server.start(
        new Configuration(Optional.empty(), Map.of(), flags).config(),
        catalogue,
        new CallPath(),
        engine);
  }

  /** One value per row, in Databend's dialect. */
  public List<Object> call(String handler, List<List<Object>> rows, CallOption... options) {
    return exchange(DATABEND, handler, List.of(rows), options).columns().get(0);
  }

  public Answer exchange(
      Dialect dialect, String handler, List<List<List<Object>>> batches, CallOption... options) {
    Form form = catalogue.resolve(handler);
    var exchange = client.doExchange(FlightDescriptor.path(dialect.prefix() + handler), options);
    AtomicBoolean answered = new AtomicBoolean();
    CompletableFuture<Void> sending =
        CompletableFuture.runAsync(
            () -> {
              try (var root = VectorSchemaRoot.create(Batches.schema(form, dialect), allocator)) {
                exchange.getWriter().start(root);
                for (List<List<Object>> rows : batches) {
                  Batches.fill(root, form, rows);
                  // Left to wait by itself, the writer would spin.
                  while (!exchange.getWriter().isReady() && !answered.get()) {
                    LockSupport.parkNanos(5_000_000);
                  }
                  exchange.getWriter().putNext();
                }
                exchange.getWriter().completed();
              }
            },
            work -> new Thread(work).start());
    var result = form.function().result();
    Answer answer;
    try {
      answer =
          dialect.shape(form) == Dialect.Shape.TABLE
              ? read(exchange.getReader(), Scalar.INT, result.type())
              : read(exchange.getReader(), result.columnType(), Scalar.VARCHAR);
    } finally {
      answered.set(true);
      // A refusal can cancel the call under the writer, whose failure must not hide the refusal.
      sending.exceptionally(cancelled -> null).join();
    }
    sending.join();
    return answer;
  }

  /** The status and the body, over a connection of its own. */
  public static String get(Server server, String path) {
    return send(server, path, HttpRequest.newBuilder());
  }

  public static String post(Server server, String path, String body) {
    return send(server, path, HttpRequest.newBuilder().POST(BodyPublishers.ofString(body)));
  }

  private static String send(Server server, String path, HttpRequest.Builder request) {
    request
        .uri(URI.create("http://127.0.0.1:" + server.port() + path))
        .version(HttpClient.Version.HTTP_1_1);
    var response =
        HttpClient.newHttpClient().sendAsync(request.build(), BodyHandlers.ofString()).join();
    return response.statusCode() + " " + response.body().strip();
  }

  public double gauge(String name) {
    return server.meters().get(name).gauge().value();
  }

  /** Reads a stream to its end, and closes it. */
  public static Answer read(FlightStream results, SqlType... types) {
    List<List<Object>> columns = List.of(new ArrayList<>(), new ArrayList<>());
    List<Integer> sizes = new ArrayList<>();
    try {
      while (results.next()) {
        VectorSchemaRoot root = results.getRoot();
        sizes.add(root.getRowCount());
        for (int i = 0; i < root.getFieldVectors().size(); i++) {
          root.getVector(i).accept(new ValidateVectorBufferVisitor(), null);
          columns.get(i).addAll(Batches.read(types[i], root.getVector(i)));
        }
      }
      return new Answer(results.getSchema(), columns, sizes);
    } finally {
      closeAfterReading(results);
    }
  }

  public static void closeAfterReading(FlightStream results) {
    try {
      results.close();
    } catch (Exception repeated) {
      // A failed stream throws its failure again.
    }
  }

  public static void await(String what, BooleanSupplier condition) {
    long deadline = System.nanoTime() + 50_000_000_000L;
    while (!condition.getAsBoolean()) {
      assertThat(System.nanoTime() < deadline).as(what).isTrue();
      LockSupport.parkNanos(2_000_000);
    }
  }

  @Override
  public void close() {
    try {
      client.close();
      await("all Arrow memory is released", () -> server.arrowBytes() == 0);
      await("all rows are released", () -> gauge("infergate.in.flight.rows") == 0);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    } finally {
      server.close();
    }
  }
}
