package io.infergate.models.engine;

/**
 * One GPU.
 *
 * @param device PyTorch's name for it, such as {@code cuda:0}
 * @param model its product name
 */
public record Gpu(String device, String model, int gibibytes) {
  @Override
  public String toString() {
    return "%s (%s, %s GiB)".formatted(device, model, gibibytes);
  }
}
