package io.infergate.models.cache;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.infergate.api.FileVersion;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** Digests of files' content. A large file is read once, for as long as it stays untouched. */
public final class Fingerprints {
  private static final long LARGE_BYTES = 10_000_000;

  private static @Nullable String code;

  private final DiskCache known;

  public Fingerprints(DiskCache known) {
    this.known = known;
  }

  /** Of a file, or of all the files under a folder. */
  public String of(Path path) throws IOException {
    StringBuilder digests = new StringBuilder();
    try (Stream<Path> all = Files.walk(path.toRealPath())) {
      for (Path file : all.filter(Files::isRegularFile).sorted().toList()) {
        digests.append(Files.size(file) < LARGE_BYTES ? read(file) : recallOrRead(file));
      }
    }
    return DigestUtils.sha256Hex(digests.toString());
  }

  /**
   * Of this module's jar, whose POM pins the libraries. If a class loader hides the jar, the answer
   * is one that no other process gives.
   */
  public String ofCode() {
    synchronized (Fingerprints.class) {
      if (code == null) {
        try {
          code =
              of(Path.of(getClass().getProtectionDomain().getCodeSource().getLocation().toURI()));
        } catch (IOException | URISyntaxException | RuntimeException e) {
          code = UUID.randomUUID().toString();
        }
      }
      return code;
    }
  }

  private String recallOrRead(Path file) throws IOException {
    FileVersion version = FileVersion.of(file);
    byte[] recalled = known.get(version.stamp());
    if (recalled != null) {
      return new String(recalled, US_ASCII);
    }
    String digest = read(file);
    if (version.settled()) {
      known.put(version.stamp(), digest.getBytes(US_ASCII));
    }
    return digest;
  }

  private static String read(Path file) throws IOException {
    return new DigestUtils(DigestUtils.getSha256Digest()).digestAsHex(file);
  }
}
