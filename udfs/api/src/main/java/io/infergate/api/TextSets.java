package io.infergate.api;

import java.util.List;

/** The configuration's {@code candidates}. Ask for it in a function class's constructor. */
public interface TextSets {
  /** Texts in their order, each with the id at the same index. */
  record TextSet(List<String> ids, List<String> texts) {}

  /** The very same object for as long as the set is unchanged. It may block to read a file. */
  TextSet named(String name);
}
