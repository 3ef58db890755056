package io.infergate.models.graph;

/** The family of operators that a program is written in. All give the same answers. */
public enum Target {
  /** PyTorch's portable operators. */
  PLAIN,
  /** oneDNN's fused operators on packed weights, for x86 with AVX-512. */
  ONEDNN,
  /** The same, rearranged for x86 with AVX2 only. */
  ONEDNN_AVX2;

  Kernels kernels() {
    return switch (this) {
      case PLAIN -> new PlainKernels();
      case ONEDNN -> new OneDnnKernels();
      case ONEDNN_AVX2 -> new Avx2Kernels();
    };
  }
}
