package io.infergate.models.checkpoint;

import static io.infergate.models.checkpoint.Checkpoint.unusable;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.infergate.api.UdfException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.List;

/**
 * The index of a safetensors file, or of several shards. Native code maps the ranges that it gives
 * out, where a wrong one would crash the process, so each is checked against its shape and the
 * file's length.
 */
public final class Safetensors {
  private static final long MAX_HEADER_BYTES = 100_000_000;

  /** How a tensor's numbers are stored. */
  public enum Encoding {
    F32(4),
    F16(2),
    BF16(2);

    private final int bytes;

    Encoding(int bytes) {
      this.bytes = bytes;
    }

    public int bytes() {
      return bytes;
    }
  }

  /** One tensor, at {@code offset} bytes from the start of the file. */
  public record Entry(
      Path file, Encoding encoding, List<Integer> shape, long offset, long length) {}

  private record Shard(Path file, JsonNode header, long dataStart) {}

  private final Path title;
  private final List<Shard> shards;

  /** {@code title} is the file that messages name for the whole. */
  public Safetensors(Path title, List<Path> files) {
    this.title = title;
    this.shards = files.stream().map(Safetensors::read).toList();
  }

  private static Shard read(Path file) {
    try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
      long length = in.length();
      long headerBytes = length < Long.BYTES ? 0 : Long.reverseBytes(in.readLong());
      if (headerBytes <= 0 || headerBytes > Math.min(length - Long.BYTES, MAX_HEADER_BYTES)) {
        throw damaged(file, "it has no safetensors header");
      }
      byte[] json = new byte[(int) headerBytes];
      in.readFully(json);
      JsonNode header = Config.JSON.readTree(json);
      long dataStart = Long.BYTES + headerBytes;
      for (JsonNode tensor : header) {
        if (tensor.path("data_offsets").path(1).asLong() > length - dataStart) {
          throw damaged(file, "it is cut short at " + length + " bytes");
        }
      }
      return new Shard(file, header, dataStart);
    } catch (JsonProcessingException e) {
      throw damaged(file, "its header is not valid JSON");
    } catch (IOException e) {
      throw unusable("cannot read " + file + ": " + e);
    }
  }

  public Path title() {
    return title;
  }

  public List<Path> files() {
    return shards.stream().map(Shard::file).toList();
  }

  public boolean has(String name) {
    return shards.stream().anyMatch(shard -> shard.header().has(name));
  }

  public Entry entry(String name) {
    Shard shard =
        shards.stream()
            .filter(each -> each.header().has(name))
            .findFirst()
            .orElseThrow(() -> unusable(title + " has no tensor named " + name));
    Path file = shard.file();
    JsonNode tensor = shard.header().get(name);
    Encoding encoding = encoding(file, name, tensor.path("dtype").asText());
    List<Integer> shape = tensor.path("shape").valueStream().map(JsonNode::asInt).toList();
    long start = tensor.path("data_offsets").path(0).asLong();
    long length = tensor.path("data_offsets").path(1).asLong() - start;
    double needed = encoding.bytes;
    for (int size : shape) {
      needed *= Math.max(size, 0);
    }
    if (start < 0 || length <= 0 || (double) length != needed) {
      throw damaged(file, "the bytes of " + name + " do not fit its shape " + shape);
    }
    return new Entry(file, encoding, shape, shard.dataStart() + start, length);
  }

  /** The first number of a tensor, read without libtorch. */
  public float scalar(String name) {
    Entry entry = entry(name);
    Path file = entry.file();
    float value;
    try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
      in.seek(entry.offset());
      value =
          switch (entry.encoding()) {
            case F32 -> Float.intBitsToFloat(Integer.reverseBytes(in.readInt()));
            case BF16 -> Float.intBitsToFloat(Short.reverseBytes(in.readShort()) << 16);
            case F16 -> fromHalf(Short.reverseBytes(in.readShort()));
          };
    } catch (IOException e) {
      throw unusable("cannot read " + file + ": " + e);
    }
    if (!Float.isFinite(value)) {
      throw damaged(file, name + " is " + value);
    }
    return value;
  }

  /** Moves the fields into a float's, and makes up for the two exponents' different biases. */
  private static float fromHalf(short bits) {
    boolean finite = (bits & 0x7C00) != 0x7C00;
    return finite ? Float.intBitsToFloat((bits << 13) & 0x8FFFE000) * 0x1p112f : Float.NaN;
  }

  private static Encoding encoding(Path file, String name, String dtype) {
    try {
      return Encoding.valueOf(dtype);
    } catch (IllegalArgumentException e) {
      throw unusable(name + " in " + file + " has type " + dtype + ", which is not supported");
    }
  }

  private static UdfException damaged(Path file, String how) {
    return unusable(file + " is damaged: " + how + "; delete it and fetch it again");
  }
}
