package io.infergate.gateway.flight;

import io.infergate.api.Caller;
import io.infergate.api.Fault;
import io.infergate.api.Image;
import io.infergate.api.UdfException;
import io.infergate.gateway.flight.dialect.GatewayDialect;
import io.infergate.gateway.function.Body;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.function.Lane;
import io.infergate.gateway.function.Result;
import io.infergate.gateway.function.Result.Cardinality;
import io.infergate.gateway.type.SqlType;
import java.io.IOException;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.apache.arrow.flight.Action;
import org.apache.arrow.flight.CallOption;
import org.apache.arrow.flight.CallOptions;
import org.apache.arrow.flight.FlightCallHeaders;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightRuntimeException;
import org.apache.arrow.flight.HeaderCallOption;
import org.apache.arrow.flight.Location;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;

/** Another gateway's functions, as a catalogue whose bodies call it over Flight. */
public final class RemoteGateway implements AutoCloseable {
  private static final int CONNECT_SECONDS = 10;

  private final String address;
  private final BufferAllocator allocator = new RootAllocator();
  private final FlightClient client;
  private final CallOption credentials;

  /** Takes an {@code http://} or {@code https://} URL, or a bare host and port. */
  public RemoteGateway(String url, Optional<String> token) {
    this.address = url;
    this.client = FlightClient.builder(allocator, location(url)).build();
    FlightCallHeaders headers = new FlightCallHeaders();
    token.ifPresent(secret -> headers.insert("authorization", "Bearer " + secret));
    this.credentials = new HeaderCallOption(headers);
  }

  /** Asks the server what it offers. */
  public Catalogue catalogue() {
    CallOption patience = CallOptions.timeout(CONNECT_SECONDS, TimeUnit.SECONDS);
    try {
      var results = client.doAction(new Action(GatewayDialect.DESCRIBE), credentials, patience);
      return CatalogueDescription.read(results.next().getBody(), this::body);
    } catch (FlightRuntimeException | IOException e) {
      throw new UdfException(
          Fault.BAD_REQUEST,
          "cannot list the functions of " + address + ": " + RemoteExchange.reason(e),
          e);
    }
  }

  @Override
  public void close() {
    try {
      client.close();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (IllegalStateException stillRunning) {
      // An exchange that was cancelled a moment ago still holds memory, and frees it itself.
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A body may answer with a stage.
  private Body body(IntFunction<String> handler, List<SqlType> arguments, Result result) {
    if (result.cardinality() == Cardinality.STREAM) {
      return (Body.PerRow)
          row -> {
            readImages(Arrays.asList(row));
            return exchange(handler.apply(row.length), arguments).stream(row, result.type());
          };
    }
    return (Body.PerBatch)
        (columns, rows) -> {
          columns.forEach(RemoteGateway::readImages);
          RemoteExchange exchange = exchange(handler.apply(columns.size()), arguments);
          // The lane's few threads must not limit how many calls the server has to batch.
          return CompletableFuture.supplyAsync(
              () -> exchange.column(columns, rows, result.columnType()), Lane.THREADS);
        };
  }

  /** A location that cannot be read must fail its row here, and not the exchange later. */
  private static void readImages(List<@Nullable Object> values) {
    for (Object value : values) {
      if (value instanceof Image image) {
        var unused = image.bytes();
      }
    }
  }

  private RemoteExchange exchange(String handler, List<SqlType> arguments) {
    return new RemoteExchange(
        descriptor -> client.doExchange(descriptor, credentials),
        GatewayDialect.PREFIX + handler,
        arguments,
        allocator,
        Caller.current());
  }

  private static Location location(String url) {
    try {
      URI uri = URI.create(url.contains("://") ? url : "http://" + url);
      if (uri.getHost() != null && List.of("http", "grpc").contains(uri.getScheme())) {
        return Location.forGrpcInsecure(uri.getHost(), uri.getPort() < 0 ? 8815 : uri.getPort());
      }
      if (uri.getHost() != null && List.of("https", "grpc+tls").contains(uri.getScheme())) {
        return Location.forGrpcTls(uri.getHost(), uri.getPort() < 0 ? 443 : uri.getPort());
      }
    } catch (IllegalArgumentException unreadable) {
      // Reported below, with the form that works.
    }
    throw new UdfException(
        Fault.BAD_REQUEST, "a server's address looks like http://host:8815, not " + url);
  }
}
