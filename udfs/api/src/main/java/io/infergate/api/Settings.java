package io.infergate.api;

/** The {@code settings} part of the configuration. Ask for it in a function class's constructor. */
public interface Settings {
  /**
   * Reads {@code settings.NAME} into a record, whose components are its keys in snake case. A key
   * is required unless its component has a {@link Default}. An unknown key stops start-up.
   */
  <T extends Record> T section(String name, Class<T> shape);
}
