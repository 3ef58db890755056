package io.infergate.models.engine;

/**
 * Keeps DJL to itself. Left alone, it asks the cloud's metadata service about the machine, reports
 * home, and downloads native libraries. This class names no DJL type, so that it can run first.
 */
public final class Isolation {
  private Isolation() {}

  public static void apply() {
    System.setProperty("OPT_OUT_TRACKING", "true");
    System.setProperty("ai.djl.offline", "true");
    System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.ai.djl", "warn");
  }
}
