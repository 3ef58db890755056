package io.infergate.api;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;

/**
 * Tells whether a file has changed, without reading it.
 *
 * @param stamp the file's path, identity, size and times
 * @param settled whether any further change is sure to give another stamp
 */
public record FileVersion(String stamp, boolean settled) {
  /** A file written within this time may be written again without its times moving. */
  public static final Duration SETTLING = Duration.ofSeconds(2);

  public static FileVersion of(Path file) throws IOException {
    // Tools can set the modification time back, but not Unix's change time.
    boolean unix = file.getFileSystem().supportedFileAttributeViews().contains("unix");
    String names =
        unix ? "unix:size,lastModifiedTime,ctime,ino" : "size,lastModifiedTime,creationTime";
    Map<String, Object> attributes = new TreeMap<>(Files.readAttributes(file, names));
    FileTime changed =
        (FileTime) requireNonNull(attributes.get(unix ? "ctime" : "lastModifiedTime"));
    Duration age = Duration.between(changed.toInstant(), Instant.now()).abs();
    return new FileVersion(file + " " + attributes, age.compareTo(SETTLING) > 0);
  }
}
