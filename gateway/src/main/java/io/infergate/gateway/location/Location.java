package io.infergate.gateway.location;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import okhttp3.HttpUrl;

/**
 * Where a file is, in the form in which it is both checked and read. No message quotes it, since a
 * URL may carry a signature.
 */
sealed interface Location {
  Pattern SCHEME = Pattern.compile("([a-zA-Z][a-zA-Z0-9+.-]+)://(.*)", Pattern.DOTALL);
  int MOST_CHARACTERS = 16_384;

  /** A segment that some server would take for {@code ..}, once it has decoded it again. */
  Pattern CLIMBING = Pattern.compile("(?i)(^|[/\\\\]|%2f|%5c)(\\.|%2e){2}($|[/\\\\;]|%2f|%5c)");

  /** Whether this is the prefix itself or lies below it, by whole segments. */
  boolean isWithin(Location prefix);

  record File(Path path) implements Location {
    @Override
    public boolean isWithin(Location prefix) {
      return prefix instanceof File folder && path.startsWith(folder.path);
    }
  }

  record Web(HttpUrl url) implements Location {
    public Web {
      if (!url.username().isEmpty() || !url.password().isEmpty()) {
        throw unusable("a URL must not hold a user name or password");
      }
      refuseClimbing(String.join("/", url.pathSegments()));
    }

    @Override
    public boolean isWithin(Location prefix) {
      return prefix instanceof Web site
          && url.scheme().equals(site.url.scheme())
          && url.host().equals(site.url.host())
          && url.port() == site.url.port()
          && startsWith(url.pathSegments(), site.url.pathSegments());
    }
  }

  record S3(String bucket, String key) implements Location {
    public S3 {
      if (!bucket.matches("[a-zA-Z0-9][a-zA-Z0-9._-]*")) {
        throw unusable("an S3 location looks like s3://bucket/key");
      }
      refuseClimbing(key);
    }

    @Override
    public boolean isWithin(Location prefix) {
      return prefix instanceof S3 folder
          && bucket.equals(folder.bucket)
          && startsWith(List.of(key.split("/", -1)), List.of(folder.key.split("/", -1)));
    }
  }

  static Location parse(String text) {
    if (text.isBlank() || text.length() > MOST_CHARACTERS || text.startsWith("data:")) {
      throw unusable("it is empty, or is content and not a path or URL; pass content as BINARY");
    }
    Matcher url = SCHEME.matcher(text.strip().replaceFirst("^file:/(?!/)", "file:///"));
    if (!url.matches()) {
      return file(text);
    }
    String scheme = url.group(1).toLowerCase(Locale.ROOT);
    return switch (scheme) {
      case "http", "https" -> new Web(web(url.group()));
      case "s3" -> {
        String[] parts = url.group(2).split("/", 2);
        yield new S3(parts[0], parts.length > 1 ? parts[1] : "");
      }
      case "file" -> fileUrl(url.group(2).replaceFirst("^localhost/", "/"));
      default ->
          throw unusable("it must be a path, or start with file://, https://, http:// or s3://");
    };
  }

  static UdfException unusable(String reason) {
    return new UdfException(Fault.BAD_INPUT, "cannot read the location: " + reason);
  }

  private static HttpUrl web(String text) {
    HttpUrl url = HttpUrl.parse(text);
    if (url == null) {
      throw unusable("the URL is malformed");
    }
    return url;
  }

  private static File fileUrl(String path) {
    if (!path.startsWith("/")) {
      throw unusable("a file URL looks like file:///folder/photo.jpg");
    }
    String escaped = path.replace("#", "%23").replace("?", "%3F");
    String decoded = "/" + String.join("/", web("http://file" + escaped).pathSegments());
    return file(decoded.replaceFirst("^/(?=[a-zA-Z]:/)", ""));
  }

  private static File file(String path) {
    try {
      return new File(Path.of(path).toAbsolutePath());
    } catch (InvalidPathException e) {
      throw unusable("it is not a valid path");
    }
  }

  private static void refuseClimbing(String path) {
    if (CLIMBING.matcher(path).find()) {
      throw unusable("its path holds '..'");
    }
  }

  private static boolean startsWith(List<String> segments, List<String> prefix) {
    int length = prefix.size() - (prefix.get(prefix.size() - 1).isEmpty() ? 1 : 0);
    return segments.size() >= length
        && segments.subList(0, length).equals(prefix.subList(0, length));
  }
}
