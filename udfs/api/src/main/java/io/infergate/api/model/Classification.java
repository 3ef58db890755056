package io.infergate.api.model;

import java.util.List;

/** What a classifier makes of one input. */
public interface Classification {
  /** Up to {@code count} labels, best first. */
  List<Label> top(int count);

  /** The probability of a label, or of one of its comma-separated names. Fails on any other. */
  float score(String label);
}
