package io.infergate.models.image;

/** At what scale a picture is decoded that will be shrunk anyway. */
public enum Scale {
  /** Every pixel, as Pillow gives it. */
  FULL,
  /** A large JPEG at a half, a quarter or an eighth, which skips most of the work. */
  REDUCED
}
