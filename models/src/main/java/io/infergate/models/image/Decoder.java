package io.infergate.models.image;

import com.drew.imaging.ImageMetadataReader;
import com.drew.imaging.ImageProcessingException;
import com.drew.imaging.jpeg.JpegMetadataReader;
import com.drew.imaging.png.PngChunk;
import com.drew.imaging.png.PngChunkReader;
import com.drew.imaging.png.PngChunkType;
import com.drew.lang.ByteArrayReader;
import com.drew.lang.SequentialByteArrayReader;
import com.drew.metadata.Metadata;
import com.drew.metadata.exif.ExifIFD0Directory;
import com.drew.metadata.exif.ExifReader;
import io.infergate.api.Fault;
import io.infergate.api.Image;
import io.infergate.api.UdfException;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.stream.MemoryCacheImageInputStream;

/** Decodes image files to upright, opaque RGB, within limits that are checked before allocating. */
public final class Decoder {
  static final int MAX_BYTES = 256 << 20;
  static final long MAX_PIXELS = 256_000_000;

  private static final int GREATEST_REDUCTION = 8;
  private static final double RESIZE_MARGIN = 1.5;
  // At worst a decoder's 16-bit RGBA, then RGB as stored, then RGB upright.
  private static final int BYTES_PER_PIXEL = 8 + 3 + 3;
  private static final int BUDGET_MEGABYTES =
      (int) Math.min(1024, Runtime.getRuntime().maxMemory() >> 21);
  private static final Semaphore BUDGET = new Semaphore(BUDGET_MEGABYTES, true);

  static {
    System.getProperties().putIfAbsent("java.awt.headless", "true");
    // ImageIO looks for its plug-ins through the thread's loader, which may be a function jar's.
    Thread thread = Thread.currentThread();
    ClassLoader outer = thread.getContextClassLoader();
    thread.setContextClassLoader(Decoder.class.getClassLoader());
    ImageIO.scanForPlugins();
    thread.setContextClassLoader(outer);
  }

  private Decoder() {}

  /**
   * Lends the pixels to {@code use}. Until it returns they count against a budget that all decodes
   * share; a picture larger than the whole budget is decoded alone.
   */
  public static <T> T decode(Image image, Function<Pixels, T> use) {
    return decode(image, UnaryOperator.identity(), (pixels, size) -> use.apply(pixels));
  }

  /**
   * The same, but the pixels may be fewer than the picture's. From its upright size, which {@code
   * use} is told too, {@code wanted} gives the size that they are to be shrunk to.
   */
  public static <T> T decode(
      Image image, UnaryOperator<Size> wanted, BiFunction<Pixels, Size, T> use) {
    byte[] file = image.bytes();
    if (file.length > MAX_BYTES) {
      throw tooLarge(file.length + " bytes", MAX_BYTES);
    }
    Format format = Format.of(file);
    Jpeg jpeg = format == Format.JPEG ? new Jpeg(file) : null;
    ImageReader reader = ImageIO.getImageReadersByFormatName(format.name()).next();
    try {
      InputStream bytes = new ByteArrayInputStream(jpeg == null ? file : jpeg.withoutProfile());
      reader.setInput(new MemoryCacheImageInputStream(bytes), false, true);
      int width = reading(format, () -> reader.getWidth(0));
      int height = reading(format, () -> reader.getHeight(0));
      long area = (long) width * height;
      if (area > MAX_PIXELS) {
        throw tooLarge(width + " x " + height + " pixels", MAX_PIXELS);
      }
      int orientation = orientation(format, file);
      Size upright =
          Pixels.swapsSides(orientation) ? new Size(height, width) : new Size(width, height);
      int bytesPerPixel =
          jpeg == null || !jpeg.isColour() ? BYTES_PER_PIXEL : orientation > 1 ? 6 : 3;
      int megabytes = share(Math.abs(area) * bytesPerPixel);
      BUDGET.acquireUninterruptibly(megabytes);
      try {
        Pixels stored =
            reading(
                format,
                () ->
                    jpeg == null
                        ? Samples.toPixels(reader.read(0))
                        : jpeg.read(reader, reduction(upright, wanted.apply(upright))));
        return use.apply(stored.upright(orientation), upright);
      } finally {
        BUDGET.release(megabytes);
      }
    } finally {
      reader.dispose();
    }
  }

  private static int share(long bytes) {
    if (bytes > Runtime.getRuntime().maxMemory() / 4 * 3) {
      throw new UdfException(
          Fault.BAD_INPUT,
          "decoding the image takes %d MiB, too much for the Java heap; raise -Xmx in JAVA_OPTS"
              .formatted(bytes >> 20));
    }
    return (int) Math.min(BUDGET_MEGABYTES, 1 + (bytes >> 20));
  }

  /** The greatest of JPEG's reductions that leaves the final resize enough to smooth over. */
  private static int reduction(Size full, Size wanted) {
    double room =
        Math.min((double) full.width() / wanted.width(), (double) full.height() / wanted.height());
    return Integer.highestOneBit(
        (int) Math.max(1, Math.min(GREATEST_REDUCTION, room / RESIZE_MARGIN)));
  }

  /** Decoders answer damage with exceptions of every kind. */
  private static <T> T reading(Format format, Callable<T> step) {
    try {
      return step.call();
    } catch (Exception e) {
      Throwable root = e;
      while (root.getCause() != null) {
        root = root.getCause();
      }
      if (root instanceof OutOfMemoryError) {
        throw UdfException.from(root, Fault.INTERNAL);
      }
      String reason =
          root instanceof EOFException
              ? "the file is cut short"
              : root instanceof IOException && root.getMessage() != null
                  ? root.getMessage()
                  : "the file is damaged";
      throw new UdfException(
          Fault.BAD_INPUT, "cannot decode the " + format + " image: " + reason, e);
    }
  }

  private static int orientation(Format format, byte[] file) {
    try {
      InputStream bytes = new ByteArrayInputStream(file);
      Metadata metadata =
          switch (format) {
            case JPEG -> JpegMetadataReader.readMetadata(bytes, List.of(new ExifReader()));
            case PNG -> pngExif(file);
            case WEBP, TIFF -> ImageMetadataReader.readMetadata(bytes, file.length);
            case GIF, BMP -> new Metadata();
          };
      ExifIFD0Directory exif = metadata.getFirstDirectoryOfType(ExifIFD0Directory.class);
      Integer orientation =
          exif == null ? null : exif.getInteger(ExifIFD0Directory.TAG_ORIENTATION);
      return orientation == null ? 1 : orientation;
    } catch (IOException | ImageProcessingException | RuntimeException e) {
      return 1; // Unreadable metadata does not spoil good pixels.
    }
  }

  /** A PNG's other metadata is compressed, and may inflate to any size. */
  private static Metadata pngExif(byte[] file) throws IOException, ImageProcessingException {
    Metadata metadata = new Metadata();
    for (PngChunk chunk :
        new PngChunkReader()
            .extract(new SequentialByteArrayReader(file), Set.of(PngChunkType.eXIf))) {
      new ExifReader().extract(new ByteArrayReader(chunk.getBytes()), metadata);
    }
    return metadata;
  }

  private static UdfException tooLarge(String size, long limit) {
    return new UdfException(
        Fault.BAD_INPUT, "the image has " + size + ", over the limit of " + limit);
  }
}
