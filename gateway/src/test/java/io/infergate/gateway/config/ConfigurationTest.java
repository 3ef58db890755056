package io.infergate.gateway.config;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.infergate.api.Default;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigurationTest {
  record Greeting(
      String word, @Default("2") int maxTimes, List<String> names, Optional<Double> volume) {}

  @TempDir private Path folder;

  @Test
  void theDefaultsAreSafeAndPinned() {
    Config config = new Configuration(Optional.empty(), Map.of(), Map.of()).config();
    assertThat(config.host() + ":" + config.port()).isEqualTo("127.0.0.1:8815");
    assertThat(config.auth()).isEqualTo(new Config.Auth(Optional.empty(), false));
    assertThat(config.cache().entries()).isEqualTo(100_000);
    assertThat(config.precision()).isEqualTo(Config.Precision.EXACT);
    assertThat(config.models().get("matcher").threshold()).as("left to the architecture").isEmpty();
    assertThat(config.models().entrySet())
        .filteredOn(model -> model.getValue().preload())
        .extracting(Map.Entry::getKey)
        .containsExactly("detector", "matcher");
    assertThat(config.models().values())
        .hasSize(7)
        .allSatisfy(model -> assertThat(model.revision().orElseThrow()).matches("[0-9a-f]{40}"));
  }

  @Test
  void theDiskCacheIsWhereTheCommandPutsItUnlessItIsMovedOrOff() throws IOException {
    Optional<Path> usual = Optional.of(Path.of("usual"));
    assertThat(load(file("port: 1")).config().cache().folder(usual)).isEqualTo(usual);
    assertThat(load(file("cache: {dir: here}")).config().cache().folder(usual))
        .contains(Path.of("here"));
    assertThat(load(file("cache: {dir: none}")).config().cache().folder(usual)).isEmpty();
  }

  @Test
  void everyExampleInTheConfigFolderLoads() throws IOException {
    try (Stream<Path> files = Files.list(Path.of(System.getProperty("project.root"), "config"))) {
      assertThat(files.filter(file -> file.toString().endsWith(".yaml")))
          .isNotEmpty()
          .allSatisfy(
              file -> new Configuration(Optional.of(file), Map.of(), Map.of()).checkAllRead());
    }
  }

  @Test
  void flagsBeatTheEnvironmentWhichBeatsTheFile() throws IOException {
    Path file = file("port: 1\nhost: a\ncache:\n  entries: 5_000\n");
    var environment =
        Map.of(
            "INFERGATE_PORT",
            "2",
            "INFERGATE_HOST",
            "b",
            "INFERGATE_MODELS_MATCHER_THRESHOLD",
            "1e-2",
            "INFERGATE_AUTH_TOKEN",
            "");
    Config config = new Configuration(Optional.of(file), environment, Map.of("port", "3")).config();
    assertThat(List.of(config.port(), config.host(), config.cache().entries()))
        .isEqualTo(List.of(3, "b", 5000L));
    assertThat(config.models().get("matcher").threshold()).contains(0.01);
    assertThat(config.auth().token()).isEmpty();
  }

  @Test
  void anotherSourceDropsThePinnedRevision() throws IOException {
    Path file = file("models:\n  detector:\n    source: org/other\n");
    assertThat(load(file).config().models().get("detector").revision()).isEmpty();
    assertThat(load(file).config().models().get("matcher").revision()).isPresent();
    var environment = Map.of("INFERGATE_MODELS_MATCHER_SOURCE", "org/other");
    assertThat(
            new Configuration(Optional.empty(), environment, Map.of())
                .config()
                .models()
                .get("matcher")
                .revision())
        .isEmpty();
  }

  @Test
  void textStaysAsTypedHoweverTheFileIsSaved() throws IOException {
    String yaml = "auth:\r\n  token: 0123\r\n";
    for (byte[] saved :
        List.of(yaml.getBytes(UTF_8), ("\uFEFF" + yaml).getBytes(UTF_8), yaml.getBytes(UTF_16))) {
      Config config = load(Files.write(folder.resolve("saved.yaml"), saved)).config();
      assertThat(config.auth().token()).contains("0123");
      assertThat(config.toString()).doesNotContain("0123");
    }
    assertThat(load(file("# nothing\n")).config().port()).isEqualTo(8815);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          prot: 1                              | unknown key prot; the keys there are host, port
          models: {matcher: {treshold: 1}}     | unknown key models.matcher.treshold
          models: {mine: {preload: true}}      | models.mine.source is missing
          settings: {nobody: {a: 1}}           | unknown key settings.nobody
          port: eighty                         | port must be a whole number, not 'eighty'
          port: 70000                          | port must be from 0 to 65535
          port: [1]                            | port must be a whole number
          cache: 5                             | cache must be a section
          models: {matcher: {threshold: '0,5'}}| must be a number such as 0.5, not '0,5'
          {port: 1, port: 2}                   | line 1: found duplicate key port
          auth: {token: a, anonymous: true}    | auth: set either token or anonymous
          just words                           | must hold lines of `key: value`
          """)
  void aMistakeIsNamed(String yaml, String message) {
    assertThatThrownBy(() -> load(file(yaml)).checkAllRead())
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aSyntaxErrorDoesNotQuoteTheSecretOnItsLine() {
    assertThatThrownBy(() -> load(file("auth:\n  token: s3cret: x\n")))
        .hasMessageContaining("line 2")
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void aFunctionReadsItsOwnSection() throws IOException {
    Path file = file("settings:\n  greeting:\n    word: no\n    names: [a, b]\n");
    var configuration =
        new Configuration(
            Optional.of(file), Map.of("INFERGATE_SETTINGS_GREETING_VOLUME", "0.5"), Map.of());
    assertThat(configuration.section("greeting", Greeting.class))
        .isEqualTo(new Greeting("no", 2, List.of("a", "b"), Optional.of(0.5)));
    assertThatThrownBy(() -> configuration.section("other", Greeting.class))
        .hasMessageStartingWith("settings.other.word is missing");
  }

  @Test
  void aKubernetesServiceOfTheSameNameDoesNotSetThePort() {
    Map<String, String> links = Map.of("INFERGATE_PORT", "tcp://10.96.0.7:9000");
    assertThat(new Configuration(Optional.empty(), links, Map.of()).config().port())
        .isEqualTo(8815);
  }

  private Path file(String yaml) throws IOException {
    return Files.writeString(folder.resolve("config.yaml"), yaml);
  }

  private static Configuration load(Path file) {
    return new Configuration(Optional.of(file), Map.of(), Map.of());
  }
}
