package io.infergate.api.model;

import io.infergate.api.Image;
import java.util.concurrent.CompletionStage;

/** Gives each of a fixed set of labels a probability. A model takes either images or texts. */
public interface Classifier {
  CompletionStage<Classification> classify(Image image);

  CompletionStage<Classification> classify(String text);
}
