package io.infergate.gateway.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;

/** Builds jars as a function's author would. */
public final class Sources {
  private static final Pattern CLASS = Pattern.compile("public (?:final )?class (\\w+)");

  private Sources() {}

  /** Compiles these classes, against the gateway, into a jar in the folder. */
  public static void jar(Path folder, List<String> sources) throws IOException {
    Path work = Files.createTempDirectory(folder, "classes");
    List<String> arguments = new ArrayList<>(List.of("-parameters", "-proc:none", "-d", "" + work));
    for (String source : sources) {
      Matcher name = CLASS.matcher(source);
      assertThat(name.find()).as(source).isTrue();
      arguments.add(Files.writeString(work.resolve(name.group(1) + ".java"), source).toString());
    }
    run("javac", arguments);
    run("jar", List.of("cf", work + ".jar", "-C", work.toString(), "."));
  }

  private static void run(String tool, List<String> arguments) {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    var print = new PrintStream(output, true, StandardCharsets.UTF_8);
    int status =
        ToolProvider.findFirst(tool)
            .orElseThrow()
            .run(print, print, arguments.toArray(String[]::new));
    assertThat(status).as(output.toString(StandardCharsets.UTF_8)).isZero();
  }
}
