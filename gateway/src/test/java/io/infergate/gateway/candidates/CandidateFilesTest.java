package io.infergate.gateway.candidates;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.infergate.api.FileVersion;
import io.infergate.api.TextSets;
import io.infergate.api.TextSets.TextSet;
import io.infergate.gateway.config.Configuration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CandidateFilesTest {
  @TempDir private Path folder;

  @Test
  void apostrophesAndHashesAreText() throws IOException {
    TextSet set = read("a.csv", "id,text\n\"#1\",a cat\n#2,Tee #2\n3,'tis a dog\n007,the dogs'\n");

    assertThat(set.ids()).containsExactly("#1", "#2", "3", "007");
    assertThat(set.texts()).containsExactly("a cat", "Tee #2", "'tis a dog", "the dogs'");
  }

  @Test
  void aSpreadsheetsExportIsRead() throws IOException {
    assertThat(read("a.csv", "\uFEFFid;text\r\n1;a dog, brown\r\n").texts())
        .containsExactly("a dog, brown");
  }

  @Test
  void aStrayCommaIsAnErrorAndNoLostRow() {
    assertThatThrownBy(() -> read("a.csv", "id,text\n#1,a cat\n2,a dog, brown\n3,a bird\n"))
        .hasMessageContaining("quotes around any text with a comma");
  }

  @Test
  void thePathIsNeitherAPatternNorData() throws IOException {
    Files.createDirectory(folder.resolve("text=hive"));
    Files.writeString(folder.resolve("text=hive/t1.csv"), "id,text\n1,other\n");

    assertThat(read("text=hive/t[1].csv", "id,text\n1,mine\n").texts()).containsExactly("mine");
  }

  @Test
  void aRewriteIsNoticedThoughItsSizeAndTimeAreTheSame() throws Exception {
    Path file = Files.writeString(folder.resolve("a.csv"), "id,text\n1,cat\n");
    FileTime written = Files.getLastModifiedTime(file);
    TextSets sets = setsOf(file);
    TextSet fresh = sets.named("set");
    Thread.sleep(FileVersion.SETTLING.toMillis() + 100);
    assertThat(sets.named("set")).isSameAs(fresh);

    Files.setLastModifiedTime(Files.writeString(file, "id,text\n1,dog\n"), written);

    assertThat(sets.named("set").texts()).containsExactly("dog");
  }

  private TextSet read(String name, String content) throws IOException {
    return setsOf(Files.writeString(folder.resolve(name), content)).named("set");
  }

  private TextSets setsOf(Path file) throws IOException {
    Path yaml =
        Files.writeString(
            folder.resolve("config.yaml"), "candidates: {set: {file: '" + file + "'}}");
    var config = new Configuration(Optional.of(yaml), Map.of(), Map.of()).config();
    return new ConfiguredTextSets(config.candidates());
  }
}
