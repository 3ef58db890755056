package io.infergate.gateway.numaflow;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.Empty;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.UnknownFieldSet.Field;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Status;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ClientCalls;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Numaflow's side of the socket, on grpc-java. Messages are the unknown fields of an Empty. */
final class MapClient implements AutoCloseable {
  private static final UnknownFieldSet TRUE =
      UnknownFieldSet.newBuilder().addField(1, Field.newBuilder().addVarint(1).build()).build();

  record Result(List<String> keys, ByteString value, List<String> tags, ByteString metadata) {
    /** With ' for JSON's quotes. */
    String show() {
      return (String.join(",", tags) + " " + value.toStringUtf8().replace('"', '\'')).strip();
    }
  }

  record Response(String id, List<Result> results, boolean handshake, boolean end) {
    List<String> show() {
      return results.stream().map(Result::show).toList();
    }
  }

  private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
  private final ManagedChannel channel;

  MapClient(Path socket) {
    channel =
        NettyChannelBuilder.forAddress(UnixDomainSocketAddress.of(socket))
            .channelType(NioDomainSocketChannel.class, UnixDomainSocketAddress.class)
            .eventLoopGroup(loop)
            .overrideAuthority("[::1]:50051")
            .maxInboundMessageSize(64 << 20)
            .flowControlWindow(1 << 20)
            .usePlaintext()
            .build();
  }

  boolean isReady() {
    return ClientCalls.blockingUnaryCall(
            channel, method("IsReady"), CallOptions.DEFAULT, Empty.getDefaultInstance())
        .getUnknownFields()
        .equals(TRUE);
  }

  /** A stream that has shaken hands. */
  Stream open() {
    Stream stream = new Stream();
    stream.send(field(3, TRUE.toByteString()));
    assertThat(stream.next().handshake()).isTrue();
    return stream;
  }

  static ByteString field(int number, ByteString content) {
    Field field = Field.newBuilder().addLengthDelimited(content).build();
    return UnknownFieldSet.newBuilder().addField(number, field).build().toByteString();
  }

  static ByteString field(int number, String text) {
    return field(number, ByteString.copyFromUtf8(text));
  }

  @Override
  public void close() {
    channel.shutdownNow();
    var unused = loop.shutdownGracefully(0, 1, TimeUnit.SECONDS);
  }

  /** It reads only as far as it is asked to. */
  final class Stream extends ClientCall.Listener<Empty> {
    final ClientCall<Empty, Empty> call = channel.newCall(method("MapFn"), CallOptions.DEFAULT);
    private final BlockingQueue<Object> events = new LinkedBlockingQueue<>();

    Stream() {
      call.start(this, new Metadata());
    }

    void send(String id, String text) {
      sendRequest(id, field(2, text));
    }

    void sendRequest(String id, ByteString request) {
      send(field(1, request).concat(field(2, id)));
    }

    void endBatch() {
      send(field(4, TRUE.toByteString()));
    }

    void send(ByteString message) {
      call.sendMessage(Empty.newBuilder().setUnknownFields(parse(message)).build());
    }

    /** The results of one message, with ' for JSON's quotes. */
    List<String> ask(String text) {
      send("id", text.replace('\'', '"'));
      Response response = next();
      assertThat(response.id()).isEqualTo("id");
      return response.show();
    }

    Response next() {
      return nextEvent(Response.class);
    }

    List<Response> next(int count) {
      List<Response> responses = new ArrayList<>();
      while (responses.size() < count) {
        responses.add(next());
      }
      return responses;
    }

    Status status() {
      return nextEvent(Status.class);
    }

    private <T> T nextEvent(Class<T> type) {
      call.request(1);
      try {
        Object event = events.poll(30, TimeUnit.SECONDS);
        assertThat(event).isInstanceOf(type);
        return type.cast(event);
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }

    @Override
    public void onMessage(Empty message) {
      UnknownFieldSet fields = message.getUnknownFields();
      events.add(
          new Response(
              one(fields, 2).toStringUtf8(),
              fields.getField(1).getLengthDelimitedList().stream().map(MapClient::result).toList(),
              parse(one(fields, 3)).equals(TRUE),
              parse(one(fields, 4)).equals(TRUE)));
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      events.add(status);
    }
  }

  private static Result result(ByteString encoded) {
    UnknownFieldSet fields = parse(encoded);
    return new Result(texts(fields, 1), one(fields, 2), texts(fields, 3), one(fields, 4));
  }

  private static List<String> texts(UnknownFieldSet fields, int number) {
    return fields.getField(number).getLengthDelimitedList().stream()
        .map(ByteString::toStringUtf8)
        .toList();
  }

  private static ByteString one(UnknownFieldSet fields, int number) {
    return ByteString.copyFrom(fields.getField(number).getLengthDelimitedList());
  }

  private static UnknownFieldSet parse(ByteString encoded) {
    try {
      return UnknownFieldSet.parseFrom(encoded);
    } catch (InvalidProtocolBufferException e) {
      throw new AssertionError(e);
    }
  }

  private static MethodDescriptor<Empty, Empty> method(String name) {
    var marshaller = ProtoUtils.marshaller(Empty.getDefaultInstance());
    return MethodDescriptor.newBuilder(marshaller, marshaller)
        .setType(name.equals("MapFn") ? MethodType.BIDI_STREAMING : MethodType.UNARY)
        .setFullMethodName("map.v1.Map/" + name)
        .build();
  }
}
