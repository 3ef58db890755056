package io.infergate.gateway.config;

import io.infergate.api.Default;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The gateway's own settings. {@code config/default.yaml} gives their defaults and meanings. */
public record Config(
    String host,
    int port,
    Auth auth,
    Tls tls,
    Limits limits,
    Numaflow numaflow,
    Optional<Path> functions,
    Images images,
    Precision precision,
    Cache cache,
    Map<String, Model> models) {

  public Config {
    require(port >= 0 && port <= 65_535, "port must be from 0 to 65535");
  }

  /** Who may call. */
  public record Auth(Optional<String> token, boolean anonymous) {
    public Auth {
      require(token.isEmpty() || !anonymous, "set either token or anonymous, not both");
      require(token.orElse("x").matches("[!-~]+"), "token must be ASCII, without spaces");
    }

    @Override
    public String toString() {
      return "Auth[token "
          + (token.isPresent() ? "set" : "not set")
          + ", anonymous="
          + anonymous
          + "]";
    }
  }

  /** What a caller may send. */
  public record Limits(
      int messageMib, int inFlightMib, int calls, int connections, int stallSeconds) {
    public Limits {
      require(messageMib >= 1 && messageMib <= 2000, "message_mib must be from 1 to 2000");
      require(inFlightMib >= messageMib, "in_flight_mib must be at least message_mib");
      require(calls >= 1 && connections >= 1, "calls and connections must be at least 1");
      require(stallSeconds >= 1, "stall_seconds must be at least 1");
    }
  }

  /** The PEM files that turn TLS on. */
  public record Tls(Optional<Path> certificate, Optional<Path> key) {
    public Tls {
      require(certificate.isPresent() == key.isPresent(), "set certificate and key together");
    }
  }

  /** How much accuracy a model may trade for speed. */
  public enum Precision {
    EXACT,
    FAST
  }

  /** What {@code infergate numaflow} serves, and how. */
  public record Numaflow(
      Optional<String> function,
      Mode mode,
      Path dir,
      Map<String, String> args,
      boolean json,
      boolean keepInput,
      boolean filter,
      Optional<String> tag,
      Optional<Integer> metricsPort) {
    public Numaflow {
      int port = metricsPort.orElse(0);
      require(port >= 0 && port <= 65_535, "metrics_port must be from 0 to 65535");
    }

    /** Numaflow's three ways to call a map. */
    public enum Mode {
      UNARY,
      STREAM,
      BATCH
    }
  }

  /** Which locations may be read, and how. */
  public record Images(List<String> allow, int timeoutSeconds, S3 s3) {
    public Images {
      require(timeoutSeconds >= 1, "timeout_seconds must be at least 1");
    }

    public Duration timeout() {
      return Duration.ofSeconds(timeoutSeconds);
    }
  }

  /** How to reach S3, or a store like it. */
  public record S3(
      Optional<String> endpoint,
      String region,
      Optional<String> accessKey,
      Optional<String> secretKey,
      Credentials credentials) {
    public S3 {
      require(
          accessKey.isPresent() == secretKey.isPresent(), "set access_key and secret_key together");
      require(
          endpoint.orElse("http://x").matches("https?://[\\w.:\\[\\]-]+(/[\\w./-]*)?"),
          "endpoint looks like https://host:9000");
    }

    /** Where to look when no key is configured. */
    public enum Credentials {
      ENVIRONMENT,
      AMBIENT
    }

    @Override
    public String toString() {
      return "S3[" + endpoint.orElse(region) + "]";
    }
  }

  /** What the models remember. */
  public record Cache(long entries, Optional<String> dir, int diskMib) {
    public Cache {
      require(entries >= 0, "entries cannot be negative");
      require(diskMib >= 1, "disk_mib must be at least 1; `dir: none` turns the disk cache off");
    }

    /** The disk cache's folder, if it is on. */
    public Optional<Path> folder(Optional<Path> otherwise) {
      return dir.isEmpty() ? otherwise : dir.filter(name -> !name.equals("none")).map(Path::of);
    }
  }

  /** One model. */
  public record Model(
      String source,
      Optional<String> revision,
      Optional<Double> threshold,
      Optional<Precision> precision,
      @Default("false") boolean preload) {}

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw new IllegalArgumentException(message);
    }
  }
}
