package io.infergate.gateway.location;

import io.infergate.api.UdfException;
import io.infergate.gateway.config.ConfigException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The prefixes under which locations may be read. */
final class AllowList {
  private final List<Location> prefixes = new ArrayList<>();
  private final boolean anyFile;

  AllowList(List<String> allowed, boolean anyFile) {
    this.anyFile = anyFile;
    for (String prefix : allowed) {
      try {
        if (prefix.contains("*")) {
          throw Location.unusable("a prefix takes no wildcard");
        }
        Location parsed = Location.parse(prefix);
        prefixes.add(parsed instanceof Location.File file ? plain(file.path()) : parsed);
      } catch (UdfException e) {
        throw new ConfigException(
            "images.allow, entry %d: %s".formatted(prefixes.size() + 1, e.getMessage()), e);
      }
    }
  }

  void check(Location location) {
    if (prefixes.stream().noneMatch(location::isWithin)) {
      throw refusal();
    }
  }

  /** The file with its links resolved. Outside the prefixes, nothing says whether it exists. */
  Path resolve(Path path) throws IOException {
    if (anyFile) {
      return path.toRealPath();
    }
    Location.File written = plain(path);
    if (prefixes.stream().noneMatch(written::isWithin) && !isInRealFolder(written.path())) {
      throw refusal();
    }
    Path real = written.path().toRealPath();
    if (!isInRealFolder(real)) {
      throw refusal();
    }
    return real;
  }

  /** A prefix may itself be a link, and may be mounted after the start. */
  private boolean isInRealFolder(Path path) throws IOException {
    for (Location prefix : prefixes) {
      if (prefix instanceof Location.File folder
          && folder.path().toFile().exists()
          && path.startsWith(folder.path().toRealPath())) {
        return true;
      }
    }
    return false;
  }

  private static Location.File plain(Path path) {
    return new Location.File(path.normalize());
  }

  private static UdfException refusal() {
    return Location.unusable("it is under no prefix in images.allow");
  }
}
