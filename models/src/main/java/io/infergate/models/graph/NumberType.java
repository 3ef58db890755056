package io.infergate.models.graph;

import java.util.Locale;

/** A type of tensor elements, with TorchScript's code for it. */
public enum NumberType {
  INT8(1),
  FP16(5),
  BF16(15),
  FP32(6);

  private final int code;

  NumberType(int code) {
    this.code = code;
  }

  int code() {
    return code;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
