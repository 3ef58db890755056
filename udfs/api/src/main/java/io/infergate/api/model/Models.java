package io.infergate.api.model;

/**
 * The configured models. Ask for it in a function class's constructor.
 *
 * <p>Getting a model is instant, and fails only if the configuration has none of that name; it
 * loads on first use. Every model batches across callers and remembers its results by content.
 */
public interface Models {
  /** The object detector under {@code models.NAME}. */
  Detector detector(String name);

  /** The image and text matcher under {@code models.NAME}. */
  Matcher matcher(String name);

  /** The classifier of images or of texts under {@code models.NAME}. */
  Classifier classifier(String name);

  /** The sentence embedder under {@code models.NAME}. */
  Embedder embedder(String name);

  /** The cross-encoder under {@code models.NAME}. */
  Reranker reranker(String name);

  /** The named-entity model under {@code models.NAME}. */
  Tagger tagger(String name);

  /** The length of that model's embeddings. May block to fetch its settings, never its weights. */
  int dimensions(String name);

  /** Work on images that needs no model, with the decoder that the models use. */
  Pictures pictures();
}
