package io.infergate.models.architecture;

import io.infergate.models.checkpoint.Checkpoint;
import io.infergate.models.checkpoint.Config;
import io.infergate.models.engine.Row;
import io.infergate.models.schedule.Prepared;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** A text encoder that labels each token. */
final class TokenClassifier implements Architecture.Tagging {
  private final Checkpoint checkpoint;
  private final Config config;
  private final TextEncoder encoder;

  TokenClassifier(Checkpoint checkpoint, Config config, TextEncoder encoder) {
    this.checkpoint = checkpoint;
    this.config = config;
    this.encoder = encoder;
  }

  @Override
  public List<String> files() {
    return BertTokenizer.files(checkpoint);
  }

  @Override
  public List<String> labels() {
    return Labels.of(checkpoint, config, "classifier");
  }

  @Override
  public Function<String, Passage> reader() {
    List<String> labels = labels();
    if (labels.stream().anyMatch(label -> label.matches("[ELSU]-.+"))) {
      throw config.unsupported("id2label"); // Only B- and I- tags are put together.
    }
    BertTokenizer tokenizer = new BertTokenizer(checkpoint, 0);
    return text -> new Passage(text, tokenizer, labels);
  }

  @Override
  public Network<Row, float[]> tags() {
    return Network.ofTexts(
        window -> new Prepared<>(window, output -> output),
        (weights, texts) ->
            weights
                .linear("classifier")
                .apply(encoder.encode(weights, texts, UnaryOperator.identity()))
                .softmax()
                .maxAndIndex()
                .reshape(-1, 2));
  }
}
