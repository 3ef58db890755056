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
    Shutdown shutdown,
    Log log,
    Numaflow numaflow,
    Optional<Path> functions,
    Images images,
    String device,
    Precision precision,
    Cache cache,
    Map<String, Model> models,
    Map<String, Candidates> candidates) {

  private static final int LONGEST_INPUT = 4096;

  public Config {
    require(port >= 0 && port <= 65_535, "port must be from 0 to 65535");
    require(
        device.matches("auto|cpu|cuda(:(0|[1-9]\\d*))?"),
        "device must be auto, cpu, cuda or cuda:N");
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
      int messageMib,
      int inFlightMib,
      int rows,
      int calls,
      int connections,
      int stallSeconds,
      int stuckSeconds) {
    public Limits {
      require(messageMib >= 1 && messageMib <= 2000, "message_mib must be from 1 to 2000");
      require(inFlightMib >= messageMib, "in_flight_mib must be at least message_mib");
      require(rows >= 100_000, "rows must be at least 100000, which one HTTP body may hold");
      require(calls >= 1 && connections >= 1, "calls and connections must be at least 1");
      require(stallSeconds >= 1, "stall_seconds must be at least 1");
      require(stuckSeconds >= 1, "stuck_seconds must be at least 1");
    }
  }

  /** What follows SIGTERM. */
  public record Shutdown(int noticeSeconds, int graceSeconds) {
    public Shutdown {
      require(
          noticeSeconds >= 0 && noticeSeconds <= graceSeconds,
          "notice_seconds must be from 0 to grace_seconds");
    }
  }

  /** How servers write to standard error. */
  public record Log(Format format) {
    /** Plain lines, or an object on each. */
    public enum Format {
      TEXT,
      JSON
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

  /** One set of texts for {@code best_matches}. */
  public record Candidates(List<String> texts, Optional<Path> file) {
    public Candidates {
      require(texts.isEmpty() == file.isPresent(), "set either texts or file");
    }
  }

  /** What a TorchScript file does not say about itself. */
  public record TorchScript(
      Task task,
      int width,
      int height,
      @Default("bilinear") Resample resample,
      List<Double> mean,
      List<Double> std,
      List<String> labels,
      @Default("0") int dimensions) {
    /** What the file is for. */
    public enum Task {
      DETECTOR,
      CLASSIFIER,
      EMBEDDER
    }

    /** How an image is resized. */
    public enum Resample {
      BILINEAR,
      BICUBIC
    }

    public TorchScript {
      require(
          Math.min(width, height) >= 1 && Math.max(width, height) <= LONGEST_INPUT,
          "width and height must be from 1 to " + LONGEST_INPUT);
      mean = mean.isEmpty() ? List.of(0.0, 0.0, 0.0) : mean;
      std = std.isEmpty() ? List.of(1.0, 1.0, 1.0) : std;
      require(
          mean.size() == 3 && std.size() == 3,
          "mean and std need three numbers: red, green and blue");
      require(std.stream().allMatch(each -> each > 0), "std must be positive");
      require(
          labels.isEmpty() == (task == Task.EMBEDDER),
          "a detector or classifier needs labels, and an embedder has none");
      require(
          (dimensions > 0) == (task == Task.EMBEDDER),
          "an embedder needs dimensions, and the other tasks have none");
    }
  }

  /**
   * One model. {@code publish} maps new functions' names to the built-in ones that they work like.
   */
  public record Model(
      String source,
      Optional<String> revision,
      Optional<Double> threshold,
      Optional<Precision> precision,
      @Default("false") boolean preload,
      Map<String, String> publish,
      Optional<Integer> inputSize,
      Optional<TorchScript> torchscript) {
    public Model {
      require(
          inputSize.stream().allMatch(size -> size >= 32 && size <= LONGEST_INPUT),
          "input_size must be from 32 to " + LONGEST_INPUT);
      require(
          torchscript.isEmpty() || (inputSize.isEmpty() && revision.isEmpty()),
          "a TorchScript file has no input_size or revision");
    }
  }

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw new IllegalArgumentException(message);
    }
  }
}
