package io.infergate.gateway.video;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.function.Lane;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One run of {@code ffmpeg} or {@code ffprobe}, which may open one file and nothing else. */
final class Ffmpeg implements AutoCloseable {
  // The file's content picks its format, and playlists are formats that open other files.
  private static final List<String> CONFINEMENT =
      List.of("-hide_banner", "-protocol_whitelist", "file", "-format_whitelist", "mov,matroska");

  private final Process process;
  private final CompletableFuture<Void> logged;
  private volatile boolean tooOld;

  /** Starts it. {@code log} gets each line of its log, on another thread. */
  Ffmpeg(String program, List<String> before, Path file, List<String> after, Consumer<String> log) {
    List<String> command = new ArrayList<>(List.of(program));
    command.addAll(CONFINEMENT);
    command.addAll(before);
    command.addAll(List.of("-i", "file:" + file));
    command.addAll(after);
    try {
      this.process = new ProcessBuilder(command).start();
    } catch (IOException e) {
      throw missing(program + " is not on the PATH");
    }
    this.logged = CompletableFuture.runAsync(() -> readLog(log), Lane.THREADS);
  }

  InputStream output() {
    return process.getInputStream();
  }

  /** Completes once {@code log} has had its last line. */
  CompletableFuture<Void> logged() {
    return logged;
  }

  /**
   * Waits for its end. A signal, such as the kernel's when memory runs out, is no video's fault.
   */
  boolean succeeded() throws InterruptedException {
    logged.join();
    int status = process.waitFor();
    if (status == 128 + 9 || status == 255) {
      throw new UdfException(Fault.OVERLOAD, "FFmpeg was stopped by a signal");
    }
    if (tooOld) {
      throw missing("the one on the PATH is older");
    }
    return status == 0;
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }

  private static UdfException missing(String reason) {
    return new UdfException(
        Fault.MODEL_UNAVAILABLE,
        "videos need FFmpeg 5.1 or later, and %s; install it with `apt install ffmpeg` or `brew install ffmpeg`"
            .formatted(reason));
  }

  private void readLog(Consumer<String> log) {
    try (BufferedReader lines = process.errorReader(UTF_8)) {
      for (String line; (line = lines.readLine()) != null; ) {
        tooOld = tooOld || line.startsWith("Unrecognized option");
        log.accept(line);
      }
    } catch (IOException stopped) {
      // Closing the process closes its log.
    }
  }
}
