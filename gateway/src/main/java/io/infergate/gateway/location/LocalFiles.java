package io.infergate.gateway.location;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.infergate.api.FileVersion;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads files of this machine. */
record LocalFiles(AllowList allowed) {
  /** Empty if the file still has the known version. */
  Optional<Content> open(Path path, @Nullable String known) throws IOException {
    try {
      Path file = resolve(path);
      String version = version(file);
      return version != null && version.equals(known)
          ? Optional.empty()
          : Optional.of(
              new Content(
                  Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS),
                  Files.size(file),
                  version));
    } catch (AccessDeniedException e) {
      throw Location.unusable("permission to read the file is denied");
    }
  }

  Path resolve(Path path) throws IOException {
    try {
      Path file = allowed.resolve(path);
      if (!Files.isRegularFile(file)) {
        throw Location.unusable("it is a folder or a device, not a file");
      }
      return file;
    } catch (NoSuchFileException e) {
      throw Location.unusable("there is no such file");
    } catch (FileSystemException e) {
      throw Location.unusable(e.getReason() == null ? "permission is denied" : e.getReason());
    }
  }

  /** Versions are stored, so not the path itself. */
  private static @Nullable String version(Path file) throws IOException {
    FileVersion version = FileVersion.of(file);
    return version.settled()
        ? Hashing.sha256().hashString(version.stamp(), UTF_8).toString()
        : null;
  }
}
