package io.infergate.models.graph;

/** Multi-head attention without a mask. */
public record Attention(Linear query, Linear key, Linear value, Linear output, int heads) {
  /** A way to do what {@link Kernels#attention} does. */
  interface Mixer {
    Tensor mix(Tensor queries, Tensor keys, Tensor values);
  }

  /** From PyTorch's own module, which keeps query, key and value in one layer. */
  public static Attention ofPacked(Linear packed, Linear output, int heads) {
    return new Attention(
        packed.outputPart(0, 3), packed.outputPart(1, 3), packed.outputPart(2, 3), output, heads);
  }

  /** Self-attention. */
  public Tensor addTo(Tensor residual, Tensor tokens) {
    return output.addTo(residual, mix(project(tokens), tokens.kernels()::attention));
  }

  public Tensor addTo(Tensor residual, Tensor queries, Tensor keys, Tensor values) {
    return output.addTo(
        residual,
        attend(
            query.apply(queries), key.apply(keys), value.apply(values), keys.kernels()::attention));
  }

  /**
   * What a single query, [batch or 1, 1, features], gathers from the tokens. No token is projected:
   * the query goes backwards through the key's weights, and the value's weights come after the
   * weighted sum. The key's bias shifts all scores alike, so it drops out.
   */
  public Tensor pool(Tensor soleQuery, Tensor sequence) {
    Tensor tokens = sequence.to(NumberType.FP32);
    int headSize = query.outputs() / heads;
    Tensor keyWeights = key.weight().reshape(heads, headSize, -1).times(1 / Math.sqrt(headSize));
    Tensor gathered =
        query
            .apply(soleQuery)
            .reshape(-1, heads, headSize)
            .apply("torch.einsum('bhd,hdf->bhf', [%s, %s])", keyWeights)
            .apply("torch.matmul(%s, torch.transpose(%s, 1, 2))", tokens)
            .softmax()
            .apply("torch.matmul(%s, %s)", tokens)
            .apply(
                "torch.einsum('bhf,hdf->bhd', [%s, %s])",
                value.weight().reshape(heads, headSize, -1));
    return output.apply(gathered.ofLength(1).reshape(-1, 1, value.outputs()).plus(value.bias()));
  }

  /** Queries, keys and values side by side, from one product. */
  Tensor project(Tensor tokens) {
    return Linear.fuse(query, key, value).apply(tokens);
  }

  Tensor mix(Tensor projected, Mixer mixer) {
    return attend(part(projected, 0), part(projected, 1), part(projected, 2), mixer);
  }

  private Tensor attend(Tensor queries, Tensor keys, Tensor values, Mixer mixer) {
    return mixer
        .mix(byHead(queries), byHead(keys), byHead(values))
        .apply("torch.flatten(torch.transpose(%s, 1, 2), 2)");
  }

  private Tensor part(Tensor all, int index) {
    return all.apply("torch.narrow(%s, 2, %s, %s)", index * query.outputs(), query.outputs());
  }

  private Tensor byHead(Tensor tokens) {
    return tokens.apply("torch.transpose(torch.unflatten(%s, 2, [%s, -1]), 1, 2)", heads);
  }
}
