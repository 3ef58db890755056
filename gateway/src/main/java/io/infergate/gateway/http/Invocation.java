package io.infergate.gateway.http;

import com.google.protobuf.ByteString;
import io.infergate.api.Caller;
import io.infergate.gateway.call.Call;
import io.infergate.gateway.call.CallPath;
import io.infergate.gateway.function.Form;
import io.infergate.gateway.function.Lane;
import io.netty.buffer.Unpooled;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.internal.buffer.BufferInternal;
import java.util.concurrent.CompletableFuture;

/**
 * One POST to a function: gathers the body, has it answered, and sends the results. Its state
 * belongs to the request's event loop; parsing and all that follows happen elsewhere.
 */
final class Invocation {
  /** How long a client may send nothing, or take over each mebibyte of its results. */
  private static final int PATIENCE_SECONDS = 30;

  private static final int WRITE_BYTES = 1 << 20;

  private final Context context = Vertx.currentContext();
  private final Caller caller = new Caller();
  private final ByteString.Output body = ByteString.newOutput();
  private final Form named;
  private final CallPath callPath;
  private final HttpServerRequest request;
  private final Lease lease;
  private long timer = -1;

  Invocation(Form named, CallPath callPath, HttpServerRequest request, Lease lease) {
    this.named = named;
    this.callPath = callPath;
    this.request = request;
    this.lease = lease;
  }

  void start() {
    request.response().putHeader("x-query-id", caller.query());
    try {
      listen();
    } catch (RuntimeException failure) {
      fail(failure);
    }
  }

  private void listen() {
    String length = request.getHeader("content-length");
    lease.checkSize("the body is", length == null ? 0 : Long.parseLong(length));
    String encoding = request.getHeader("content-encoding");
    if (encoding != null && !encoding.equalsIgnoreCase("identity")) {
      throw new HttpError(415, "bad_request", "a compressed body is not supported");
    }
    request.handler(this::onChunk).endHandler(unused -> onEnd());
    request.exceptionHandler(failure -> release());
    request.response().exceptionHandler(failure -> release()).closeHandler(unused -> release());
    if ("100-continue".equalsIgnoreCase(request.getHeader("expect"))) {
      request.response().writeContinue();
    }
    awaitClient();
  }

  private void onChunk(Buffer chunk) {
    if (caller.hasLeft()) {
      return;
    }
    try {
      lease.checkSize("the body is", (long) body.size() + chunk.length());
      lease.grow(chunk.length());
      body.write(chunk.getBytes(), 0, chunk.length());
      awaitClient();
    } catch (RuntimeException failure) {
      fail(failure);
    }
  }

  private void onEnd() {
    if (caller.hasLeft()) {
      return;
    }
    context.owner().cancelTimer(timer);
    RequestBody sent =
        new RequestBody(
            request.getHeader("content-type"), request.query(), body.toByteString(), lease);
    CompletableFuture<ByteString> results =
        CompletableFuture.supplyAsync(() -> sent.rows(named.function()), Lane.THREADS)
            .thenCompose(this::call);
    Future.fromCompletionStage(results, context).onSuccess(this::reply).onFailure(this::fail);
  }

  private CompletableFuture<ByteString> call(RequestBody.Rows rows) {
    Call call = callPath.open(new Form(named.function(), rows.arity(), named.lenient()), caller);
    return new Results(named.function().result(), lease)
        .of(call, rows)
        .whenComplete((results, failure) -> call.close());
  }

  private void reply(ByteString results) {
    request
        .response()
        .putHeader("content-type", HttpApi.JSON)
        .putHeader("content-length", String.valueOf(results.size()));
    send(results);
  }

  private void send(ByteString rest) {
    if (caller.hasLeft()) {
      return;
    }
    awaitClient();
    int size = Math.min(rest.size(), WRITE_BYTES);
    Buffer part =
        BufferInternal.buffer(Unpooled.wrappedBuffer(rest.substring(0, size).toByteArray()));
    if (size == rest.size()) {
      lease.close(); // First, so that a client that has its answer finds its room free.
      request.response().end(part).onComplete(written -> release());
    } else {
      request
          .response()
          .write(part)
          .onSuccess(written -> send(rest.substring(size)))
          .onFailure(failure -> release());
    }
  }

  private void awaitClient() {
    context.owner().cancelTimer(timer);
    timer = context.owner().setTimer(PATIENCE_SECONDS * 1000L, unused -> giveUp());
  }

  private void giveUp() {
    if (request.response().headWritten()) {
      release();
      request.response().reset();
    } else {
      fail(new HttpError(408, "timeout", "the body stalled for " + PATIENCE_SECONDS + " seconds"));
    }
  }

  private void fail(Throwable failure) {
    if (!caller.hasLeft()) {
      release();
      HttpError.of(failure, caller).send(request);
    }
  }

  private void release() {
    caller.leave();
    context.owner().cancelTimer(timer);
    body.reset();
    lease.close();
  }
}
