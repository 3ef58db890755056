package io.infergate.models.engine;

import ai.djl.pytorch.jni.IValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Resizes with the antialiased 8-bit kernels that transformers uses, so every byte agrees. */
public enum Resampler {
  BILINEAR("bilinear"),
  BICUBIC("bicubic");

  private static final String METHOD =
      """
        def %1$s(self: __torch__.M, pixels: Tensor, size: List[int]) -> Tensor:
          image = torch._upsample_%1$s2d_aa(torch.permute(pixels, [0, 3, 1, 2]), size, False, None, None)
          return torch.contiguous(torch.permute(image, [0, 2, 3, 1]))
      """;

  private static @Nullable Script script;

  private final String method;

  Resampler(String method) {
    this.method = method;
  }

  public Row resize(Row pixels, int width, int height) {
    try (Call call = new Call(1)) {
      IValue size = call.own(IValue.listFrom((long) height, (long) width));
      IValue resized = call.run(script(), method, call.batch(List.of(pixels)), size);
      return Row.ofPixels(width, height, call.tensor(resized).toByteArray());
    }
  }

  private static synchronized Script script() {
    if (script == null) {
      script = new Script(METHOD.formatted(BILINEAR.method) + METHOD.formatted(BICUBIC.method));
    }
    return script;
  }
}
