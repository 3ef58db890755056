package io.infergate.models.image;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import java.util.List;
import java.util.regex.Pattern;

/** The formats that can be decoded, each known by its first bytes. */
enum Format {
  JPEG("\\xFF\\xD8\\xFF"),
  PNG("\\x89PNG"),
  // Not if the second bit of its flags says that it is animated.
  WEBP("RIFF....WEBP(?!VP8X....[\\x02\\x06\\x0A\\x0E\\x12\\x16\\x1A\\x1E\"&*.26:>])"),
  GIF("GIF8[79]a"),
  BMP("BM.{13}\\x00"),
  TIFF("II[*+]\\x00|MM\\x00[*+]");

  private static final int HEAD_BYTES = 512;
  private static final String CONVERT = ", which is not supported; convert it to JPEG or PNG";

  /** What turns up in an image's place, and what to say about it. The first that fits counts. */
  private static final List<Mistake> MISTAKES =
      List.of(
          new Mistake("\\z", "empty"),
          new Mistake("....ftyp.{0,24}avi[fs]", "AVIF" + CONVERT),
          new Mistake("....ftyp(hei[cxms]|hev[cx]|m[is]f1)", "HEIC" + CONVERT),
          new Mistake("....ftyp", "a video, not a picture"),
          new Mistake("RIFF....WEBP", "an animated WebP" + CONVERT),
          new Mistake("%PDF", "PDF" + CONVERT),
          new Mistake("\\s*(<\\?xml.*|<!(?i:doctype svg).*)?<svg", "SVG" + CONVERT),
          new Mistake(
              "\\s*<[!?a-zA-Z]",
              "an HTML or XML page, perhaps the error page of a failed download"),
          new Mistake(
              "data:|/9j/|iVBORw0K|R0lGOD|UklGR|[A-Za-z0-9+/\\r\\n]{200}",
              "base64 text; decode it to bytes first"),
          new Mistake(
              "(\\w+://\\S+|[^\\p{Cntrl}]+\\.\\w{3,4})\\s*\\z",
              "a file name or URL; pass the file's content instead"),
          new Mistake("[\\p{Print}\\s]+\\z", "text, not a picture"));

  private final Pattern signature;

  Format(String signature) {
    this.signature = Pattern.compile(signature, Pattern.DOTALL);
  }

  static Format of(byte[] file) {
    String head = new String(file, 0, Math.min(file.length, HEAD_BYTES), ISO_8859_1);
    for (Format format : values()) {
      if (format.signature.matcher(head).lookingAt()) {
        return format;
      }
    }
    String what =
        MISTAKES.stream()
            .filter(
                mistake ->
                    Pattern.compile(mistake.start(), Pattern.DOTALL).matcher(head).lookingAt())
            .map(Mistake::description)
            .findFirst()
            .orElse("not JPEG, PNG, WebP, GIF, BMP or TIFF");
    throw new UdfException(Fault.BAD_INPUT, "cannot decode the image: it is " + what);
  }

  private record Mistake(String start, String description) {}
}
