package io.infergate.api;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An image file's content, BINARY in SQL. It is decoded only when a model has to look at it. */
public final class Image {
  private final Supplier<byte[]> source;
  private volatile byte @Nullable [] bytes;
  // Racing threads compute the same immutable string, so no lock is needed.
  private @Nullable String digest;

  private Image(@Nullable String digest, Supplier<byte[]> source) {
    this.digest = digest;
    this.source = source;
  }

  /** Wraps the bytes of a file without copying them. They must not change afterwards. */
  public static Image of(byte[] bytes) {
    return new Image(null, () -> bytes);
  }

  /** An image that is read only when its bytes are wanted, with its {@link #digest} if known. */
  public static Image deferred(@Nullable String digest, Supplier<byte[]> source) {
    return new Image(digest, source);
  }

  /** The bytes of the file, not copied. They must not be changed. It may have to read them. */
  public byte[] bytes() {
    byte[] known = bytes;
    if (known == null) {
      known = source.get();
      bytes = known;
    }
    return known;
  }

  /** The SHA-256 of the bytes in hexadecimal, computed once. */
  public String digest() {
    String known = digest;
    if (known == null) {
      try {
        known = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes()));
      } catch (NoSuchAlgorithmException e) {
        throw new AssertionError("every Java runtime has SHA-256", e);
      }
      digest = known;
    }
    return known;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Image image && Arrays.equals(bytes(), image.bytes());
  }

  @Override
  public int hashCode() {
    return digest().hashCode();
  }

  @Override
  public String toString() {
    return "Image of " + bytes().length + " bytes";
  }
}
