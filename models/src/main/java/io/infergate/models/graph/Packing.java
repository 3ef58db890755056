package io.infergate.models.graph;

import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Texts of any lengths, laid end to end as one sequence. Every layer but attention treats tokens
 * one by one, so nothing is padded, and no text can affect another.
 */
public sealed class Packing permits PaddedTexts {
  static final Attention.Mixer CAUSAL =
      (queries, keys, values) ->
          queries.apply(
              "torch.scaled_dot_product_attention(%s, %s, %s, None, 0., True)", keys, values);

  // Up to here, the calls of a target's own attention cost more than its products save.
  static final int SHORT_TOKENS = 96;

  private final Tensor input;
  private final Tensor starts;

  Packing(Tensor input) {
    this.input = input;
    this.starts = positions().apply("torch.flatten(torch.nonzero(torch.eq(%s[0], 0)))");
  }

  /** The input is [tokens, 3]: each token's id, its segment, and its position in its text. */
  public static Packing of(Tensor input) {
    return input.graph().target().isForGpus() ? new PaddedTexts(input) : new Packing(input);
  }

  public Tensor ids() {
    return column(0);
  }

  public Tensor segments() {
    return column(1);
  }

  public Tensor positions() {
    return column(2);
  }

  /** Self-attention within each text, before the output's projection. */
  public Tensor attend(Attention attention, Tensor tokens) {
    return joined(
        attention.project(tokens),
        (text, keep) ->
            input
                .graph()
                .choose(
                    text.apply("torch.size(%s, 1) <= %s", SHORT_TOKENS),
                    () -> keep.accept(attention.mix(text, new PlainKernels()::attention)),
                    () -> keep.accept(attention.mix(text, text.kernels()::attention))));
  }

  /** The same, where a token sees none that follow it. */
  public Tensor attendBackwards(Attention attention, Tensor tokens) {
    return joined(
        attention.project(tokens), (text, keep) -> keep.accept(attention.mix(text, CAUSAL)));
  }

  /** Each text's first token. This and the next two give [1, texts, features]. */
  public Tensor firsts(Tensor tokens) {
    return tokens.apply("torch.index_select(%s, 1, %s)", starts);
  }

  public Tensor lasts(Tensor tokens) {
    return joined(tokens, (text, keep) -> keep.accept(text.lastToken()));
  }

  public Tensor means(Tensor tokens) {
    return joined(tokens, (text, keep) -> keep.accept(text.meanToken()));
  }

  /** From a token for each text to an ordinary batch, [texts, 1, features]. */
  public static Tensor unpack(Tensor tokens) {
    return tokens.apply("torch.transpose(%s, 0, 1)").ofLength(1);
  }

  /** Lays end to end whatever the body keeps of each text. */
  private Tensor joined(Tensor tokens, BiConsumer<Tensor, Consumer<Tensor>> body) {
    Tensor kept = tokens.apply("annotate(List[Tensor], [])");
    input
        .graph()
        .forEach(
            tokens.apply("torch.tensor_split(%s, %s[1:], 1)", starts),
            text -> body.accept(text, result -> kept.apply("torch.append(%s, %s)", result)));
    return kept.apply("torch.cat(%s, 1)");
  }

  private Tensor column(int index) {
    return input.apply("torch.unsqueeze(torch.select(%s, 1, %s), 0)", index);
  }
}
