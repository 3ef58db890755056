package io.infergate.gateway.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.InetAddresses;
import io.infergate.gateway.config.Config;
import io.infergate.gateway.config.ConfigException;
import io.infergate.gateway.grpc.GrpcCall;
import io.infergate.gateway.http.HttpError;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.MessageDigest;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Who may reach a TCP port of the gateway. It looks at headers only. */
public record Access(Config config) {
  private static final String SEND_TOKEN =
      "send the gateway's auth.token in the header 'authorization: Bearer TOKEN'";
  private static final String BEARER = "Bearer ";

  /** The address to listen on. Throws if that would let other machines in by accident. */
  public InetAddress address() {
    try {
      InetAddress address = InetAddress.getByName(config.host());
      if (!address.isLoopbackAddress()
          && config.auth().token().isEmpty()
          && !config.auth().anonymous()) {
        throw new ConfigException(
            "listening on %s lets other machines call; set auth.token, or auth.anonymous: true"
                .formatted(config.host()));
      }
      return address;
    } catch (UnknownHostException e) {
      throw new ConfigException("host " + config.host() + " is no known name or address", e);
    }
  }

  /**
   * Without a token, a web page must not get in through its visitor's browser. Browsers put an
   * Origin on every POST, and a page that points its own name at loopback shows in Host.
   */
  public Optional<HttpError> refusal(HttpServerRequest request) {
    if (config.auth().token().isPresent()) {
      return isAuthorized(request)
          ? Optional.empty()
          : Optional.of(new HttpError(401, "unauthenticated", SEND_TOKEN));
    }
    if (request.headers().contains("origin")) {
      return forbidden("a request with an Origin header, as from a web page, needs auth.token");
    }
    // gRPC is all POSTs, and engines in containers know this machine by other names.
    boolean mayBeAPage = !GrpcCall.isGrpc(request);
    if (mayBeAPage && !config.auth().anonymous() && !isThisMachine(request.authority())) {
      return forbidden(
          "the Host header must name localhost, unless auth.token or auth.anonymous is set");
    }
    return Optional.empty();
  }

  private boolean isAuthorized(HttpServerRequest request) {
    Optional<String> token = config.auth().token();
    if (token.isEmpty()) {
      return true;
    }
    String header = request.getHeader("authorization");
    return header != null
        && header.regionMatches(true, 0, BEARER, 0, BEARER.length())
        && MessageDigest.isEqual(
            header.substring(BEARER.length()).getBytes(UTF_8), token.get().getBytes(UTF_8));
  }

  private boolean isThisMachine(@Nullable HostAndPort authority) {
    String host = authority == null ? "" : authority.host();
    return host.equalsIgnoreCase("localhost")
        || host.equalsIgnoreCase(config.host())
        || (InetAddresses.isUriInetAddress(host)
            && InetAddresses.forUriString(host).isLoopbackAddress());
  }

  private static Optional<HttpError> forbidden(String message) {
    return Optional.of(new HttpError(403, "forbidden", message));
  }
}
