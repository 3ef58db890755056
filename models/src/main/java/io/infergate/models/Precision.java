package io.infergate.models;

/** How much accuracy a model may trade for speed. */
public enum Precision {
  /** fp32 on every pixel, which agrees with transformers. */
  EXACT,
  /** The quickest arithmetic that the processor has, and large JPEGs decoded at a smaller scale. */
  FAST
}
