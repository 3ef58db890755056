package io.infergate.models.graph;

import java.util.List;

/**
 * A 3 x 3 convolution by Winograd's minimal filtering, F(4 x 4, 3 x 3): each 4 x 4 tile of the
 * output takes 36 products per pair of channels instead of 144. Tiles and filters are evaluated as
 * polynomials at 0, 1, -1, 2, -2 and infinity, multiplied there, and interpolated back.
 */
final class Winograd {
  private static final int POINTS = 36;
  // Its product reaches every output with a factor of one, so it can carry the bias.
  private static final int POINT_OF_ONES = 7;
  private static final List<List<Integer>> TILE =
      List.of(
          List.of(4, 0, -5, 0, 1, 0),
          List.of(0, -4, -4, 1, 1, 0),
          List.of(0, 4, -4, -1, 1, 0),
          List.of(0, -2, -1, 2, 1, 0),
          List.of(0, 2, -1, -2, 1, 0),
          List.of(0, 4, 0, -5, 0, 1));
  private static final List<List<Double>> FILTER =
      List.of(
          List.of(1 / 4.0, 0.0, 0.0),
          List.of(-1 / 6.0, -1 / 6.0, -1 / 6.0),
          List.of(-1 / 6.0, 1 / 6.0, -1 / 6.0),
          List.of(1 / 24.0, 1 / 12.0, 1 / 6.0),
          List.of(1 / 24.0, -1 / 12.0, 1 / 6.0),
          List.of(0.0, 0.0, 1.0));
  private static final List<List<Integer>> OUTPUT =
      List.of(
          List.of(1, 1, 1, 1, 1, 0),
          List.of(0, 1, -1, 2, -2, 0),
          List.of(0, 1, 1, 4, 4, 0),
          List.of(0, 1, -1, 8, -8, 1));

  private Winograd() {}

  static boolean fits(Convolution layer) {
    return layer.size() == 3 && layer.stride() == 1 && layer.padding() == 1;
  }

  static Tensor convolve(Convolution layer, Tensor image) {
    Tensor filters = // [36, outputs, inputs]
        transform(FILTER, layer.weight().apply("torch.permute(%s, [2, 3, 0, 1])"))
            .reshape(POINTS, layer.outputs(), layer.inputs());
    Tensor tiles = // [6, 6, batch, tiles down, tiles across, inputs]
        image
            .apply(
                "torch.constant_pad_nd(torch.permute(%1$s, [0, 2, 3, 1]), [0, 0, 1,"
                    + " 4 - (torch.size(%1$s, 3) + 3) %% 4, 1, 4 - (torch.size(%1$s, 2) + 3) %% 4])")
            .apply(
                "torch.permute(torch.unfold(torch.unfold(%s, 1, 6, 4), 2, 6, 4), [4, 5, 0, 1, 2, 3])");
    Tensor points = transform(TILE, tiles).reshape(POINTS, -1, layer.inputs());
    Tensor noBias = layer.bias().zerosLike();
    Tensor[] products = new Tensor[POINTS];
    for (int point = 0; point < POINTS; point++) {
      Tensor filter = filters.apply("torch.select(%s, 0, %s)", point);
      Tensor bias = point == POINT_OF_ONES ? layer.bias() : noBias;
      products[point] =
          new Linear(filter, bias, layer.inputs(), layer.outputs())
              .apply(points.slice(0, point, 1));
    }
    return transform(OUTPUT, Tensor.concat(0, products))
        .apply("torch.view(%s, [4, 4] + torch.size(%s)[2:5] + [-1])", tiles)
        .apply("torch.flatten(torch.flatten(torch.permute(%s, [2, 3, 0, 4, 1, 5]), 3, 4), 1, 2)")
        .apply(
            "torch.narrow(torch.narrow(%1$s, 1, 0, torch.size(%2$s, 2)), 2, 0, torch.size(%2$s, 3))",
            image)
        .apply("torch.permute(torch.contiguous(%s), [0, 3, 1, 2])");
  }

  /** Applies the matrix along both leading dimensions, in one product. */
  private static Tensor transform(List<?> matrix, Tensor squares) {
    Tensor both = squares.constant(matrix).apply("torch.kron(%1$s, %1$s)");
    return squares
        .kernels()
        .multiply(both, squares.apply("torch.reshape(%s, [torch.size(%s, 1), -1])", both));
  }
}
