package io.infergate.gateway.flight;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.call.CallPath;
import io.infergate.gateway.flight.Handlers.Handler;
import io.infergate.gateway.flight.dialect.GatewayDialect;
import io.infergate.gateway.flight.dialect.RisingWaveDialect;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.function.Lane;
import io.infergate.gateway.grpc.GrpcCall;
import io.infergate.gateway.grpc.GrpcStatus;
import io.infergate.gateway.limit.Budget;
import io.infergate.gateway.limit.RowsAtWork;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.arrow.flight.impl.Flight;
import org.apache.arrow.flight.impl.Flight.FlightDescriptor;
import org.apache.arrow.flight.impl.Flight.FlightInfo;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Arrow Flight's methods, over a catalogue. All work happens off the event loop. */
public final class FlightService {
  private static final Logger LOG = LoggerFactory.getLogger(FlightService.class);
  private static final String SERVICE = "/arrow.flight.protocol.FlightService/";

  private final Catalogue catalogue;
  private final Handlers handlers;
  private final CallPath callPath;
  private final BufferAllocator allocator;
  private final RowsAtWork rows;

  public FlightService(Catalogue catalogue, CallPath callPath, Budget budget) {
    this.catalogue = catalogue;
    this.handlers = new Handlers(catalogue);
    this.callPath = callPath;
    this.allocator = budget.memory().allocator();
    this.rows = budget.rows();
  }

  public void handle(String path, GrpcCall call) {
    switch (path) {
      case SERVICE + "DoExchange" -> {
        Output output =
            new Output(call, allocator, MoreExecutors.newSequentialExecutor(Lane.THREADS));
        new Exchange(handlers, callPath, output, new Window(rows)).start();
      }
      case SERVICE + "GetFlightInfo" ->
          answer(call, FlightDescriptor.parser(), sent -> List.of(info(handlers.resolve(sent))));
      case SERVICE + "ListFlights" -> answer(call, Flight.Criteria.parser(), this::list);
      case SERVICE + "DoAction" -> answer(call, Flight.Action.parser(), this::act);
      default ->
          call.end(
              GrpcStatus.UNIMPLEMENTED,
              "this server has Flight's DoExchange, GetFlightInfo, ListFlights and DoAction only");
    }
  }

  private List<FlightInfo> list(Flight.Criteria criteria) {
    List<FlightInfo> listed = new ArrayList<>();
    Set<String> unavailable = new HashSet<>();
    for (Handler handler : handlers.list(criteria.getExpression().toStringUtf8())) {
      String name = handler.form().function().name();
      try {
        if (!unavailable.contains(name)) {
          listed.add(info(handler));
        }
      } catch (UdfException e) { // A vector's length is its model's, which may be broken.
        unavailable.add(name);
        LOG.warn("{} is left out of the list: {}", name, e.getMessage());
      }
    }
    return listed;
  }

  /** Arguments, then results. Each client looks in its own place for where one ends. */
  private static FlightInfo info(Handler handler) {
    List<Field> fields = new ArrayList<>(handler.dialect().arguments(handler.form()));
    fields.addAll(handler.dialect().results(handler.form()));
    int arity = handler.form().arity();
    Schema schema = new Schema(fields, Map.of("x-databend-udf-input-count", String.valueOf(arity)));
    return FlightInfo.newBuilder()
        .setFlightDescriptor(
            FlightDescriptor.newBuilder()
                .setType(FlightDescriptor.DescriptorType.PATH)
                .addPath(handler.name()))
        .setSchema(ByteString.copyFrom(schema.serializeAsMessage()))
        .setTotalRecords(arity)
        .setTotalBytes(-1)
        .build();
  }

  private List<Flight.Result> act(Flight.Action action) {
    byte[] body =
        switch (action.getType()) {
          case "protocol_version" -> new byte[] {RisingWaveDialect.PROTOCOL_VERSION};
          case GatewayDialect.DESCRIBE -> CatalogueDescription.write(catalogue);
          default ->
              throw new UdfException(
                  Fault.BAD_REQUEST, "there is no action '" + action.getType() + "'");
        };
    return List.of(Flight.Result.newBuilder().setBody(ByteString.copyFrom(body)).build());
  }

  /** Serves a method that takes one message. */
  private static <T> void answer(
      GrpcCall call, Parser<T> parser, Function<T, List<? extends MessageLite>> method) {
    var unused =
        call.read()
            .thenApplyAsync(message -> method.apply(parse(parser, message)), Lane.THREADS)
            .thenCompose(
                replies ->
                    CompletableFuture.allOf(
                        replies.stream().map(call::write).toArray(CompletableFuture[]::new)))
            .whenComplete((done, failure) -> call.end(failure));
  }

  private static <T> T parse(Parser<T> parser, Optional<ArrowBuf> request) {
    try (ArrowBuf message =
        request.orElseThrow(() -> new UdfException(Fault.BAD_REQUEST, "the request is empty"))) {
      return parser.parseFrom(ByteString.copyFrom(message.nioBuffer()));
    } catch (InvalidProtocolBufferException e) {
      throw new UdfException(Fault.BAD_REQUEST, "malformed Flight message: " + e.getMessage(), e);
    }
  }
}
