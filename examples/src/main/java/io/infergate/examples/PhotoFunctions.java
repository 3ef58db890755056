package io.infergate.examples;

import io.infergate.api.Embedding;
import io.infergate.api.Image;
import io.infergate.api.PreparedBy;
import io.infergate.api.Udf;
import io.infergate.api.model.Detector;
import io.infergate.api.model.Matcher;
import io.infergate.api.model.Models;
import java.util.concurrent.CompletionStage;

/** Functions over the configured models, which do the batching and caching. */
public final class PhotoFunctions {
  private final Detector detector;
  private final Matcher matcher;

  public PhotoFunctions(Models models) {
    this.detector = models.detector("detector");
    this.matcher = models.matcher("matcher");
  }

  @Udf(description = "How many objects of one kind the photo shows")
  public CompletionStage<Long> countObjects(Image photo, String kind) {
    return detector
        .detect(photo, 0.9)
        .thenApply(found -> found.stream().filter(d -> d.objectName().equals(kind)).count());
  }

  /** A join on it embeds each photo once, however many pairs there are. */
  @Udf(description = "How alike two photos are, up to 1")
  public float likeness(@PreparedBy("embed") Embedding left, @PreparedBy("embed") Embedding right) {
    return left.dot(right);
  }

  public CompletionStage<Embedding> embed(Image photo) {
    return matcher.embed(photo);
  }
}
