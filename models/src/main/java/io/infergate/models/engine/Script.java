package io.infergate.models.engine;

import static io.infergate.models.checkpoint.Checkpoint.unusable;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import ai.djl.MalformedModelException;
import ai.djl.Model;
import ai.djl.pytorch.engine.PtSymbolBlock;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Compiled TorchScript methods. DJL cannot compile source, but libtorch compiles the source in an
 * archive as it loads it, so this writes the smallest archive there is: one object with no fields.
 */
final class Script implements AutoCloseable {
  private static final String CLASS =
      "class M(Module):\n  __parameters__ = []\n  __buffers__ = []\n";
  private static final String PICKLED_EMPTY_TUPLE = "\200\2).";
  private static final String PICKLED_INSTANCE = "\200\2c__torch__\nM\n)\201}(ub.";

  private final Model model;

  /** The methods are indented by two spaces, and call their class {@code __torch__.M}. */
  Script(String methods) {
    model = Torch.start().newModel("script", Torch.DEVICE);
    try {
      model.load(new ByteArrayInputStream(archive(methods)), null);
    } catch (IOException | MalformedModelException e) {
      throw new IllegalStateException("libtorch refused a generated program", e);
    }
  }

  /** An archive that {@code torch.jit.save} wrote, with its tensors put on this device. */
  Script(Path file, String device) {
    model = Torch.start().newModel("script", Torch.device(device));
    try (InputStream archive = Files.newInputStream(file)) {
      model.load(archive, Map.of("mapLocation", "true"));
    } catch (IOException | MalformedModelException | RuntimeException e) {
      model.close();
      String reason = String.valueOf(e.getMessage()).strip().lines().findFirst().orElse("");
      throw unusable("cannot load " + file + " as TorchScript: " + reason);
    }
  }

  PtSymbolBlock block() {
    return (PtSymbolBlock) model.getBlock();
  }

  @Override
  public void close() {
    model.close();
  }

  static byte[] archive(String methods) throws IOException {
    Map<String, String> entries =
        Map.of(
            "m/version",
            "10\n",
            "m/constants.pkl",
            PICKLED_EMPTY_TUPLE,
            "m/data.pkl",
            PICKLED_INSTANCE,
            "m/code/__torch__.py",
            CLASS + methods);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      for (Map.Entry<String, String> entry : entries.entrySet()) {
        zip.putNextEntry(new ZipEntry(entry.getKey()));
        zip.write(entry.getValue().getBytes(ISO_8859_1));
      }
    }
    return bytes.toByteArray();
  }
}
