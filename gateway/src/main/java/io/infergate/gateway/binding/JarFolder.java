package io.infergate.gateway.binding;

import io.infergate.api.Udf;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/**
 * Finds the function classes in a folder of jars. They share one class loader, which shows them the
 * JDK, the API and SLF4J but none of the gateway's other libraries, so their own versions apply.
 */
public final class JarFolder {
  private static final String CLASS = ".class";
  private static final String MARK = Udf.class.descriptorString();
  private static final List<String> SHARED =
      List.of(Udf.class.getPackageName() + ".", "org.slf4j.");

  private JarFolder() {}

  public static List<Class<?>> functionClasses(Path folder) {
    if (!Files.isDirectory(folder)) {
      throw new DefinitionException(
          "functions must name a folder of jars, and "
              + folder
              + (Files.exists(folder) ? " is a file" : " does not exist"));
    }
    try (Stream<Path> files = Files.list(folder)) {
      List<Path> jars = files.filter(file -> file.toString().endsWith(".jar")).sorted().toList();
      URL[] urls = new URL[jars.size()];
      for (int i = 0; i < urls.length; i++) {
        urls[i] = jars.get(i).toUri().toURL();
      }
      ClassLoader loader = new URLClassLoader("functions", urls, new SharedClasses());
      List<Class<?>> classes = new ArrayList<>();
      Map<Class<?>, Path> homes = new HashMap<>();
      for (Path jar : jars) {
        for (Class<?> type : functionClasses(jar, loader)) {
          Path earlier = homes.putIfAbsent(type, jar);
          if (earlier != null) {
            throw new DefinitionException(
                "%s is in both %s and %s; remove one".formatted(type.getName(), earlier, jar));
          }
          classes.add(type);
        }
      }
      if (classes.isEmpty() && !jars.isEmpty()) {
        throw new DefinitionException("no jar in " + folder + " has a @Udf method");
      }
      return classes;
    } catch (IOException e) {
      throw new DefinitionException("cannot read " + folder + ": " + e.getMessage(), e);
    }
  }

  private static List<Class<?>> functionClasses(Path jar, ClassLoader loader) {
    List<Class<?>> classes = new ArrayList<>();
    try (JarFile file = new JarFile(jar.toFile())) {
      for (JarEntry entry : Collections.list(file.entries())) {
        String name = entry.getName();
        if (name.endsWith(CLASS) && !name.startsWith("META-INF/") && mentionsUdf(file, entry)) {
          Class<?> type =
              load(name.substring(0, name.length() - CLASS.length()).replace('/', '.'), loader);
          if (Arrays.stream(type.getDeclaredMethods())
              .anyMatch(m -> m.isAnnotationPresent(Udf.class))) {
            classes.add(type);
          }
        }
      }
    } catch (IOException e) {
      throw new DefinitionException(jar + " is not a readable jar: " + e.getMessage(), e);
    }
    return classes;
  }

  /** Loading every class of a fat jar would be slow, and would fail on optional dependencies. */
  private static boolean mentionsUdf(JarFile file, JarEntry entry) throws IOException {
    try (InputStream bytes = file.getInputStream(entry)) {
      return new String(bytes.readAllBytes(), StandardCharsets.ISO_8859_1).contains(MARK);
    }
  }

  private static Class<?> load(String name, ClassLoader loader) {
    try {
      Class<?> type = Class.forName(name, false, loader);
      var unused = type.getDeclaredMethods(); // Fails now if a signature's class is missing.
      return type;
    } catch (ClassNotFoundException | LinkageError e) {
      throw new DefinitionException("cannot load " + name + ": " + e, e);
    }
  }

  private static final class SharedClasses extends ClassLoader {
    SharedClasses() {
      super(ClassLoader.getPlatformClassLoader());
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      if (SHARED.stream().noneMatch(name::startsWith)) {
        throw new ClassNotFoundException(name);
      }
      return Udf.class.getClassLoader().loadClass(name);
    }
  }
}
