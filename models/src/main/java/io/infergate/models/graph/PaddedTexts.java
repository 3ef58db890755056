package io.infergate.models.graph;

/**
 * A {@link Packing} for GPUs, on which a call for each text would leave them idle. Attention takes
 * all texts at once, each padded with its own last token, so that still no text sees another.
 */
final class PaddedTexts extends Packing {
  private final Tensor ends;
  // Both [texts, longest]: the token in each slot, and whether that is more than padding.
  private final Tensor tokenOfSlot;
  private final Tensor isText;
  private final Tensor slotOfToken;

  PaddedTexts(Tensor input) {
    super(input);
    Tensor positions = positions().apply("torch.select(%s, 0, 0)");
    Tensor starts = positions.apply("torch.eq(%s, 0)");
    Tensor longest = positions.apply("int(torch.max(%s)) + 1");
    this.ends = starts.apply("torch.flatten(torch.nonzero(torch.roll(%s, [-1])))");
    Tensor last = ends.apply("torch.unsqueeze(%s, 1)");
    Tensor slots =
        last.apply("torch.sub(%1$s, torch.take(%2$s, %1$s))", positions)
            .apply("torch.add(%1$s, torch.arange(%2$s, device=ops.prim.device(%1$s)))", longest);
    this.tokenOfSlot = slots.apply("torch.minimum(%s, %s)", last);
    this.isText = slots.apply("torch.le(%s, %s)", last);
    this.slotOfToken =
        starts
            .apply("torch.sub(torch.cumsum(%s, 0), 1)")
            .apply("torch.add(torch.mul(%s, %s), %s)", longest, positions);
  }

  /** The mask is of booleans, since a large negative number might not fit in fp16. */
  @Override
  public Tensor attend(Attention attention, Tensor tokens) {
    Tensor mask = isText.apply("torch.unsqueeze(torch.unsqueeze(%s, 1), 1)");
    Attention.Mixer masked =
        (queries, keys, values) ->
            queries.apply("torch.scaled_dot_product_attention(%s, %s, %s, %s)", keys, values, mask);
    return packed(attention.mix(padded(attention.project(tokens)), masked));
  }

  /** Padding follows the text, so it needs no mask. */
  @Override
  public Tensor attendBackwards(Attention attention, Tensor tokens) {
    return packed(attention.mix(padded(attention.project(tokens)), CAUSAL));
  }

  @Override
  public Tensor lasts(Tensor tokens) {
    return tokens.apply("torch.index_select(%s, 1, %s)", ends);
  }

  @Override
  public Tensor means(Tensor tokens) {
    Tensor counted = isText.apply("torch.unsqueeze(%s, 2)");
    return padded(tokens.to(NumberType.FP32))
        .apply("torch.div(torch.sum(torch.mul(%1$s, %2$s), [1]), torch.sum(%2$s, [1]))", counted)
        .apply("torch.unsqueeze(%s, 0)");
  }

  /** From [1, tokens, features] to [texts, longest, features]. */
  private Tensor padded(Tensor tokens) {
    return tokens.apply("torch.select(%s, 0, 0)").lookUp(tokenOfSlot);
  }

  private Tensor packed(Tensor padded) {
    return padded.apply(
        "torch.unsqueeze(torch.index_select(torch.flatten(%s, 0, 1), 0, %s), 0)", slotOfToken);
  }
}
