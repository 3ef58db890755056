package io.infergate.models.graph;

/** The operators and the arithmetic that a program is written in. */
public enum Target {
  /** PyTorch's portable operators. */
  PLAIN,
  /** oneDNN's fused operators on packed weights, arranged for AVX2. */
  AVX2,
  /** The same, arranged for AVX-512. */
  AVX512,
  /** {@link #AVX2} with the wide linear layers in int8. */
  AVX2_INT8,
  /** {@link #AVX512} with the wide linear layers in int8. */
  AVX512_INT8,
  /** The wide linear layers in int8, and the other products in bf16. Needs VNNI too. */
  AVX512_BF16_INT8,
  /** The portable operators, arranged for a GPU. They run on a CPU too. */
  CUDA,
  /** {@link #CUDA} with convolutions, attention and the wide linear layers in fp16. */
  CUDA_FP16;

  boolean isForGpus() {
    return this == CUDA || this == CUDA_FP16;
  }

  Kernels kernels() {
    return switch (this) {
      case PLAIN, CUDA -> new PlainKernels();
      case CUDA_FP16 -> new PlainKernels(NumberType.FP16);
      case AVX2 -> new Avx2Kernels();
      case AVX512 -> new OneDnnKernels(NumberType.FP32);
      case AVX2_INT8 -> Int8Kernels.withoutVnni(AVX2.kernels());
      case AVX512_INT8 -> Int8Kernels.withoutVnni(AVX512.kernels());
      case AVX512_BF16_INT8 -> Int8Kernels.withVnni(new OneDnnKernels(NumberType.BF16));
    };
  }
}
