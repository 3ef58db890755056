package io.infergate.models.architecture;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.api.model.Classification;
import io.infergate.api.model.Label;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A classifier's output for one input, beside the names of its labels. */
public final class Probabilities implements Classification {
  private static final int LABELS_SHOWN = 5;

  private final float[] scores;
  private final List<String> labels;

  public Probabilities(float[] scores, List<String> labels) {
    this.scores = scores;
    this.labels = labels;
  }

  @Override
  public List<Label> top(int count) {
    if (count < 0) {
      throw new UdfException(Fault.BAD_INPUT, "top_k cannot be negative, but is " + count);
    }
    return all().sorted(Comparator.comparingDouble(Label::score).reversed()).limit(count).toList();
  }

  /** Where several labels share the name, as ImageNet's two cranes do, the likeliest counts. */
  @Override
  public float score(String name) {
    return best(name::equals)
        .or(() -> best(label -> label.contains(name) && List.of(label.split(", ")).contains(name)))
        .orElseThrow(() -> unknown(name));
  }

  private Optional<Float> best(Predicate<String> fits) {
    return all().filter(each -> fits.test(each.label())).map(Label::score).max(Float::compare);
  }

  private Stream<Label> all() {
    return IntStream.range(0, scores.length).mapToObj(i -> new Label(labels.get(i), scores[i]));
  }

  private UdfException unknown(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    String examples =
        labels.stream()
            .sorted(Comparator.comparing(label -> !label.toLowerCase(Locale.ROOT).contains(lower)))
            .limit(LABELS_SHOWN)
            .collect(Collectors.joining("', '"));
    return new UdfException(
        Fault.BAD_INPUT,
        "the model has no such label; its %s labels include '%s'"
            .formatted(labels.size(), examples));
  }
}
