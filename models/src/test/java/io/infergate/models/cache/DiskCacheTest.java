package io.infergate.models.cache;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.infergate.api.FileVersion;
import io.infergate.models.Fixtures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class DiskCacheTest {
  private static final int MEBIBYTE = 1 << 20;

  @TempDir Path folder;

  @Test
  void staysWithinItsSizeAndKeepsWhatIsInUse() throws IOException {
    try (DiskCache cache = new DiskCache(folder, MEBIBYTE)) {
      for (int key = 0; key < 2000; key++) {
        cache.put("" + key, value("" + key));
        assertThat(cache.get("0")).isEqualTo(value("0"));
      }
      assertThat(cache.get("1")).isNull();
      assertThat(cache.get("1900")).isEqualTo(value("1900"));
    }
    assertThat((double) Files.size(file())).isBetween(0.9 * MEBIBYTE, 1.05 * MEBIBYTE);
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "It has no POSIX permissions")
  void isPrivateAndHoldsNoKey() throws IOException {
    Path inner = folder.resolve("new ?#%/cache");
    try (DiskCache cache = new DiskCache(inner, MEBIBYTE)) {
      cache.put("a secret", value("x"));

      assertThat(Files.getPosixFilePermissions(inner))
          .isEqualTo(PosixFilePermissions.fromString("rwx------"));
      try (Stream<Path> files = Files.list(inner)) {
        assertThat(files)
            .hasSize(3)
            .allSatisfy(
                file -> {
                  assertThat(Files.getPosixFilePermissions(file))
                      .isEqualTo(PosixFilePermissions.fromString("rw-------"));
                  assertThat(file).content(ISO_8859_1).doesNotContain("a secret");
                });
      }
    }
  }

  @Test
  void damageAnywhereGivesTheRightValueOrNone() throws IOException {
    fill(folder, "key", 20);
    byte[] whole = Files.readAllBytes(file());
    Random random = new Random(1);
    int misses = 0;
    for (int trial = 0; trial < 100; trial++) {
      byte[] damaged = whole.clone();
      random.ints(20, 0, whole.length).forEach(at -> damaged[at] ^= 0x55);
      Files.write(file(), damaged);
      try (DiskCache cache = new DiskCache(folder, MEBIBYTE)) {
        for (int key = 0; key < 20; key++) {
          byte[] found = cache.get("key" + key);
          assertThat(found).isIn(null, value("key" + key));
          misses += found == null ? 1 : 0;
        }
      }
    }
    assertThat(misses).isPositive();
  }

  @Test
  void aFileThatIsNoDatabaseIsReplaced() throws IOException {
    Files.write(file(), value("junk"));
    try (DiskCache cache = new DiskCache(folder, MEBIBYTE)) {
      assertThat(cache.get("cat")).isNull();
      cache.put("cat", value("cat"));
      assertThat(cache.get("cat")).isEqualTo(value("cat"));
    }
  }

  @Test
  void aFolderThatCannotBeMadeOnlyMisses() throws IOException {
    try (DiskCache cache = new DiskCache(Files.createFile(file()).resolve("below"), MEBIBYTE)) {
      cache.put("cat", value("cat"));
      assertThat(cache.get("cat")).isNull();
    }
  }

  @Test
  void aLockThatIsNeverReleasedIsWaitedForOnce() throws Exception {
    fill(folder, "key", 1);
    try (Connection other = DriverManager.getConnection("jdbc:sqlite:" + file());
        Statement statement = other.createStatement();
        DiskCache cache = new DiskCache(folder, MEBIBYTE)) {
      statement.execute("BEGIN IMMEDIATE");
      assertThat(cache.get("key0")).isEqualTo(value("key0"));
      long start = System.nanoTime();
      IntStream.range(0, 100).forEach(key -> cache.put("" + key, value("cat")));
      assertThat((System.nanoTime() - start) / 1e9).as("seconds").isLessThan(20);
    }
  }

  @Test
  void processesWriteAtOnce() throws Exception {
    fill(folder, "first", 1);
    List<String> names = List.of("a", "b", "c");
    List<Process> writers = new ArrayList<>();
    for (String name : names) {
      writers.add(
          Fixtures.startJava(Files.createDirectory(folder.resolve(name)), Writer.class, name));
    }
    for (Process writer : writers) {
      assertThat(writer.waitFor()).isZero();
    }
    try (DiskCache cache = new DiskCache(folder, 100 * MEBIBYTE)) {
      for (String name : names) {
        IntStream.range(0, 300)
            .forEach(key -> assertThat(cache.get(name + key)).isEqualTo(value(name + key)));
      }
    }
  }

  @Test
  void aFingerprintFollowsContentEvenIfTheTimeIsSetBack() throws Exception {
    byte[] content = new byte[11_000_000];
    Path weights = Files.write(folder.resolve("weights"), content);
    FileTime time = Files.getLastModifiedTime(weights);
    Thread.sleep(FileVersion.SETTLING.toMillis() + 100);
    try (DiskCache cache = new DiskCache(folder, MEBIBYTE)) {
      Fingerprints fingerprints = new Fingerprints(cache);
      String first = fingerprints.of(weights);
      assertThat(fingerprints.of(weights)).isEqualTo(first);
      assertThat(fingerprints.of(Files.copy(weights, folder.resolve("copy")))).isEqualTo(first);

      content[5_000_000] = 1;
      Files.setLastModifiedTime(Files.write(weights, content), time);
      assertThat(fingerprints.of(weights)).isNotEqualTo(first);
    }
  }

  private Path file() {
    return folder.resolve(DiskCache.FILE);
  }

  private static void fill(Path folder, String prefix, int count) {
    try (DiskCache cache = new DiskCache(folder, 100 * MEBIBYTE)) {
      IntStream.range(0, count).forEach(key -> cache.put(prefix + key, value(prefix + key)));
    }
  }

  private static byte[] value(String key) {
    byte[] value = new byte[3072];
    new Random(key.hashCode()).nextBytes(value);
    return value;
  }

  static final class Writer {
    public static void main(String[] arguments) {
      fill(Path.of(".."), arguments[0], 300);
    }
  }
}
