package io.infergate.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.infergate.api.TextSets;
import io.infergate.api.Videos;
import io.infergate.builtin.ArithmeticFunctions;
import io.infergate.builtin.DetectionFunctions;
import io.infergate.builtin.EmbedderFunctions;
import io.infergate.builtin.ImageClassifierFunctions;
import io.infergate.builtin.ImageFunctions;
import io.infergate.builtin.MatchFunctions;
import io.infergate.builtin.RankingFunctions;
import io.infergate.builtin.RerankerFunctions;
import io.infergate.builtin.TaggerFunctions;
import io.infergate.builtin.TextClassifierFunctions;
import io.infergate.builtin.VideoFunctions;
import io.infergate.gateway.binding.CatalogueBuilder;
import io.infergate.gateway.binding.JarFolder;
import io.infergate.gateway.call.CallPath;
import io.infergate.gateway.candidates.ConfiguredTextSets;
import io.infergate.gateway.config.Config;
import io.infergate.gateway.config.Configuration;
import io.infergate.gateway.config.UserFiles;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.location.Locations;
import io.infergate.gateway.location.Memory;
import io.infergate.gateway.numaflow.MapServer;
import io.infergate.gateway.server.Engine;
import io.infergate.gateway.server.Server;
import io.infergate.gateway.video.FfmpegVideos;
import io.infergate.models.HostSettings;
import io.infergate.models.ModelHost;
import io.infergate.models.ModelSpec;
import io.infergate.models.Precision;
import io.infergate.models.architecture.TracedSpec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The configured models and functions, wired together. The commands are built on it, and so is any
 * program that embeds the gateway:
 *
 * <pre>{@code
 * try (Gateway gateway = Gateway.builder().add(MyFunctions.class).build();
 *     Server server = gateway.serve()) {
 *   server.await();
 * }
 * }</pre>
 */
public final class Gateway implements AutoCloseable {
  private static final List<Class<?>> BUILT_IN =
      List.of(
          ArithmeticFunctions.class,
          DetectionFunctions.class,
          ImageFunctions.class,
          EmbedderFunctions.class,
          ImageClassifierFunctions.class,
          RankingFunctions.class,
          RerankerFunctions.class,
          TaggerFunctions.class,
          TextClassifierFunctions.class,
          MatchFunctions.class,
          VideoFunctions.class);

  private final Config config;
  private final ModelHost models;
  private final Catalogue catalogue;
  private final Map<String, Set<String>> modelsByFunction;
  private final Map<String, String> environment;
  private final CallPath callPath;

  private Gateway(Builder builder) {
    Configuration configuration =
        new Configuration(builder.file, builder.environment, builder.flags);
    this.config = configuration.config();
    this.models = new ModelHost(hostSettings(config, builder));
    Locations locations = new Locations(config.images(), builder.readsOwnFiles, memory(models));
    this.callPath = new CallPath(locations::image);
    CatalogueBuilder functions =
        new CatalogueBuilder(models, configuration)
            .offer(Videos.class, new FfmpegVideos(locations));
    functions.offer(TextSets.class, new ConfiguredTextSets(config.candidates()));
    BUILT_IN.forEach(functions::add);
    config.models().forEach((name, model) -> functions.publish(name, model.publish()));
    config.functions().map(JarFolder::functionClasses).orElse(List.of()).forEach(functions::add);
    builder.added.forEach(functions::add);
    configuration.checkAllRead();
    this.catalogue = functions.build();
    this.modelsByFunction = functions.modelsByFunction();
    this.environment = builder.environment;
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Starts listening, and loading the models marked {@code preload}. */
  public Server serve() {
    models.announceDevice();
    Server server =
        Server.start(
            config,
            catalogue,
            callPath,
            new Engine(models::preload, models::oldestTask, models::lostDevice));
    ModelMeters.register(models, server.meters());
    return server;
  }

  /**
   * Serves {@code numaflow.function} to Numaflow. Returns once the models that it uses are warm.
   */
  public MapServer serveNumaflow() {
    models.announceDevice();
    MapServer server =
        MapServer.start(
            config,
            catalogue,
            callPath,
            environment,
            function -> models.load(modelsByFunction.getOrDefault(function.name(), Set.of())));
    ModelMeters.register(models, server.meters());
    return server;
  }

  public Config config() {
    return config;
  }

  public ModelHost models() {
    return models;
  }

  public Catalogue catalogue() {
    return catalogue;
  }

  public CallPath callPath() {
    return callPath;
  }

  @Override
  public void close() {
    models.close();
  }

  private static Memory memory(ModelHost models) {
    return new Memory() {
      @Override
      public Optional<String> recall(String key) {
        return models.disk().map(disk -> disk.get(key)).map(note -> new String(note, UTF_8));
      }

      @Override
      public void note(String key, String value) {
        models.disk().ifPresent(disk -> disk.put(key, value.getBytes(UTF_8)));
      }
    };
  }

  private static TracedSpec traced(Config.TorchScript file) {
    return new TracedSpec(
        TracedSpec.Task.valueOf(file.task().name()),
        file.width(),
        file.height(),
        file.resample() == Config.TorchScript.Resample.BICUBIC,
        file.mean(),
        file.std(),
        file.labels(),
        file.dimensions());
  }

  private static HostSettings hostSettings(Config config, Builder builder) {
    Map<String, ModelSpec> specs = new LinkedHashMap<>();
    config
        .models()
        .forEach(
            (name, model) ->
                specs.put(
                    name,
                    new ModelSpec(
                        model.source(),
                        model.revision().orElse(null),
                        model.threshold().orElse(null),
                        Precision.valueOf(model.precision().orElse(config.precision()).name()),
                        model.preload(),
                        model.inputSize().orElse(null),
                        model.torchscript().map(Gateway::traced).orElse(null))));
    Config.Cache cache = config.cache();
    Optional<HostSettings.Disk> disk =
        cache
            .folder(
                builder.cachesOnDisk
                    ? Optional.of(UserFiles.cache(builder.environment))
                    : Optional.empty())
            .map(folder -> new HostSettings.Disk(folder, (long) cache.diskMib() << 20));
    return new HostSettings(
        specs, cache.entries(), disk.orElse(null), builder.environment, config.device());
  }

  /**
   * Starts from the default configuration, the process's environment and the built-in functions.
   */
  public static final class Builder {
    private final List<Object> added = new ArrayList<>();
    private final Map<String, String> flags = new HashMap<>();
    private Optional<Path> file = Optional.empty();
    private Map<String, String> environment = System.getenv();

    private boolean cachesOnDisk;
    private boolean readsOwnFiles;

    private Builder() {}

    /** Adds the {@code @Udf} methods of an object, or of a class that the gateway constructs. */
    public Builder add(Object objectOrClass) {
      added.add(objectOrClass);
      return this;
    }

    public Builder configFile(Path yaml) {
      file = Optional.of(yaml);
      return this;
    }

    /** Sets one key, such as {@code port} or {@code auth.token}, over the file and environment. */
    public Builder set(String key, Object value) {
      flags.put(key, value.toString());
      return this;
    }

    /** Keeps results in the user's cache folder, unless {@code cache.dir} says otherwise. */
    public Builder cacheOnDisk() {
      cachesOnDisk = true;
      return this;
    }

    /** Stands in for the process's environment. */
    public Builder environment(Map<String, String> variables) {
      environment = variables;
      return this;
    }

    /** Lets functions read any file of this machine. It is for a user's own queries only. */
    public Builder readOwnFiles() {
      readsOwnFiles = true;
      return this;
    }

    /** The settings as they stand, for what must be set up before any function is. */
    public Config config() {
      return new Configuration(file, environment, flags).config();
    }

    /** Checks the configuration and every function. It loads no model. */
    public Gateway build() {
      return new Gateway(this);
    }
  }
}
