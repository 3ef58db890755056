package io.infergate.models.checkpoint;

import static io.infergate.models.checkpoint.Checkpoint.unusable;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/**
 * One revision of a hub model, in the cache that Python's huggingface_hub also reads and writes:
 *
 * <pre>
 * models--OWNER--NAME/blobs/HASH             a file's content
 * models--OWNER--NAME/snapshots/COMMIT/FILE  a link to a blob
 * models--OWNER--NAME/refs/BRANCH            the commit that a branch stood for
 * models--OWNER--NAME/.no_exist/COMMIT/FILE  empty: the commit has no such file
 * </pre>
 *
 * <p>Each is made under a unique name and renamed when whole, so processes need no lock.
 */
final class Snapshot {
  private static final Pattern COMMIT = Pattern.compile("[0-9a-f]{40}");
  private static final Pattern REVISION = Pattern.compile("\\w[\\w.-]*(/\\w[\\w.-]*)*");

  private final HubSettings settings;
  private final String model;
  private final Path root;
  private final String commit;

  Snapshot(HubSettings settings, String model, String revision) {
    this.settings = settings;
    this.model = model;
    this.root = settings.cache().resolve("models--" + model.replace("/", "--"));
    this.commit = COMMIT.matcher(revision).matches() ? revision : commitOf(revision);
  }

  /** Where the file is, or would be if the hub had it. */
  synchronized Path file(String name) {
    Path file = root.resolve("snapshots").resolve(commit).resolve(name);
    Path absent = root.resolve(".no_exist").resolve(commit).resolve(name);
    if (!Files.exists(file) && !Files.exists(absent)) {
      try {
        Download download = request(commit, name);
        Path blob = root.resolve("blobs").resolve(download.hash());
        if (!Files.exists(blob)) {
          publish(blob, download::saveTo);
        }
        publish(file, link -> link(link, blob));
      } catch (Download.NotFound e) {
        // Until a file of the commit has come, it may be the commit that is not found.
        if (!Files.exists(root.resolve("snapshots").resolve(commit))) {
          throw unusable("cannot download " + name + " of " + model + ": " + e.getMessage());
        }
        remember(absent);
      } catch (IOException e) {
        throw unusable("cannot download " + name + " of " + model + ": " + Download.explain(e));
      }
    }
    return file;
  }

  private static void remember(Path absent) {
    try {
      publish(absent, Files::createFile);
    } catch (IOException e) {
      LoggerFactory.getLogger(Snapshot.class).debug("The hub will be asked again", e);
    }
  }

  /** A branch is looked up once, so that later starts give the same answers without a network. */
  private String commitOf(String revision) {
    if (!REVISION.matcher(revision).matches()) {
      throw unusable("'" + revision + "' is not a commit, branch or tag");
    }
    Path ref = root.resolve("refs").resolve(revision);
    try {
      if (!Files.exists(ref)) {
        String named = checked(request(revision, Checkpoint.CONFIG).commit(), "the hub's answer");
        publish(ref, draft -> Files.writeString(draft, named));
      }
      return checked(Files.readString(ref).strip(), ref.toString());
    } catch (IOException e) {
      throw unusable(
          "cannot find %s of %s at %s: %s"
              .formatted(Checkpoint.CONFIG, model, revision, Download.explain(e)));
    }
  }

  private static String checked(String commit, String origin) throws IOException {
    if (!COMMIT.matcher(commit).matches()) {
      throw new IOException(origin + " names no commit");
    }
    return commit;
  }

  private Download request(String revision, String name) throws IOException {
    if (settings.offline()) {
      throw new IOException("it is not in " + settings.cache() + ", and HF_HUB_OFFLINE is set");
    }
    return new Download(settings, model, revision, name);
  }

  private static void link(Path link, Path blob) throws IOException {
    try {
      Files.createSymbolicLink(link, requireNonNull(link.getParent()).relativize(blob));
    } catch (FileSystemException | UnsupportedOperationException e) {
      Files.copy(blob, link); // Windows lets few users make links.
    }
  }

  private static void publish(Path path, Drafter drafter) throws IOException {
    Path draft = path.resolveSibling(UUID.randomUUID() + ".incomplete");
    Files.createDirectories(requireNonNull(path.getParent()));
    draft.toFile().deleteOnExit();
    try {
      drafter.write(draft);
      Files.move(draft, path, ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private interface Drafter {
    void write(Path draft) throws IOException;
  }
}
