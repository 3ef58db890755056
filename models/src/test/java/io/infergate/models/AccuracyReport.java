package io.infergate.models;

import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import com.google.errorprone.annotations.FormatMethod;
import io.infergate.api.Image;
import io.infergate.api.model.Detection;
import io.infergate.api.model.Matcher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Measures {@code fast} against {@code exact} on labelled photos, and fails if it is over its
 * budget. Run by {@code scripts/measure accuracy}; docs/models.md describes the folders.
 */
final class AccuracyReport {
  private static final double DETECTION_THRESHOLD = 0.9;
  private static final double LEAST_OVERLAP = 0.5;

  /** The pairs that match, and the share of captions whose own photo scores best. */
  private record Matching(Set<List<Integer>> matches, double bestPhotoRight) {}

  private record Detecting(double precision, double recall) {}

  private final ModelHost exact = new ModelHost(Fixtures.defaultModels(Precision.EXACT));
  private final ModelHost fast = new ModelHost(Fixtures.defaultModels(Precision.FAST));
  private boolean withinBudget = true;

  public static void main(String[] folders) throws IOException {
    if (folders.length == 0) {
      System.err.println("usage: scripts/measure accuracy FOLDER...");
      System.exit(2);
    }
    AccuracyReport report = new AccuracyReport();
    for (String name : folders) {
      Path folder = Path.of(name);
      if (Files.exists(folder.resolve("captions.csv"))) {
        report.compareMatching(folder);
      } else {
        report.compareDetecting(folder);
      }
    }
    System.exit(report.withinBudget ? 0 : 1);
  }

  private void compareMatching(Path folder) throws IOException {
    Matching before = match(exact, folder);
    Matching after = match(fast, folder);
    double matches = before.matches().size();
    long kept = after.matches().stream().filter(before.matches()::contains).count();
    long added = after.matches().size() - kept;
    check(
        kept / matches >= 0.97,
        "matches kept: %d of %.0f, %.1f%%",
        kept,
        matches,
        100 * kept / matches);
    check(added / matches <= 0.03, "matches added: %d, %.1f%%", added, 100 * added / matches);
    check(
        after.bestPhotoRight() >= before.bestPhotoRight() - 0.01,
        "best photo right: exact %.1f%%, fast %.1f%%",
        100 * before.bestPhotoRight(),
        100 * after.bestPhotoRight());
  }

  private void compareDetecting(Path folder) throws IOException {
    Detecting before = detect(exact, folder);
    Detecting after = detect(fast, folder);
    check(
        Math.abs(after.precision() - before.precision()) <= 0.01,
        "detection precision: exact %.4f, fast %.4f",
        before.precision(),
        after.precision());
    check(
        Math.abs(after.recall() - before.recall()) <= 0.01,
        "detection recall: exact %.4f, fast %.4f",
        before.recall(),
        after.recall());
  }

  @FormatMethod
  private void check(boolean holds, String format, Object... figures) {
    System.out.println(
        String.format(Locale.ROOT, format, figures) + (holds ? "" : "  OVER BUDGET"));
    withinBudget &= holds;
  }

  private static Matching match(ModelHost host, Path folder) throws IOException {
    Matcher matcher = host.matcher("matcher");
    List<Map<String, String>> captions = table(folder.resolve("captions.csv"));
    List<String> files = captions.stream().map(row -> row.get("file")).distinct().toList();
    var photos = files.stream().map(file -> matcher.embed(photo(folder, file))).toList();
    var texts = captions.stream().map(row -> matcher.embed(row.get("text"))).toList();
    Set<List<Integer>> matches = new HashSet<>();
    int right = 0;
    for (int text = 0; text < texts.size(); text++) {
      var words = texts.get(text);
      List<Float> scores =
          photos.stream()
              .map(photo -> photo.thenCombine(words, matcher::score).toCompletableFuture().join())
              .toList();
      for (int photo = 0; photo < scores.size(); photo++) {
        if (scores.get(photo) > matcher.threshold()) {
          matches.add(List.of(photo, text));
        }
      }
      String best = files.get(scores.indexOf(Collections.max(scores)));
      right += best.equals(captions.get(text).get("file")) ? 1 : 0;
    }
    return new Matching(matches, (double) right / texts.size());
  }

  /** Best first, each detection claims the unclaimed box of its label that it overlaps most. */
  private static Detecting detect(ModelHost host, Path folder) throws IOException {
    List<Map<String, String>> boxes = table(folder.resolve("boxes.csv"));
    List<String> files;
    try (Stream<Path> all = Files.list(folder.resolve("images"))) {
      files = all.map(file -> file.getFileName().toString()).toList();
    }
    var results =
        files.stream()
            .map(file -> host.detector("detector").detect(photo(folder, file), DETECTION_THRESHOLD))
            .toList();
    List<Map<String, String>> unclaimed = new ArrayList<>(boxes);
    int detections = 0;
    for (int index = 0; index < files.size(); index++) {
      String file = files.get(index);
      for (Detection found : results.get(index).toCompletableFuture().join()) {
        detections++;
        unclaimed.stream()
            .filter(
                box -> box.get("file").equals(file) && box.get("label").equals(found.objectName()))
            .filter(box -> overlap(found, box) >= LEAST_OVERLAP)
            .max(Comparator.comparingDouble(box -> overlap(found, box)))
            .ifPresent(unclaimed::remove);
      }
    }
    double claimed = boxes.size() - unclaimed.size();
    return new Detecting(claimed / detections, claimed / boxes.size());
  }

  /** Intersection over union. */
  private static double overlap(Detection found, Map<String, String> row) {
    double[] box =
        Stream.of("x_min", "y_min", "x_max", "y_max")
            .map(row::get)
            .mapToDouble(Double::parseDouble)
            .toArray();
    double width = Math.min(found.xMax(), box[2]) - Math.max(found.xMin(), box[0]);
    double height = Math.min(found.yMax(), box[3]) - Math.max(found.yMin(), box[1]);
    double shared = Math.max(0, width) * Math.max(0, height);
    double foundArea = (found.xMax() - found.xMin()) * (found.yMax() - found.yMin());
    return shared / (foundArea + (box[2] - box[0]) * (box[3] - box[1]) - shared);
  }

  private static Image photo(Path folder, String file) {
    return Fixtures.image(folder.resolve("images").resolve(file));
  }

  private static List<Map<String, String>> table(Path file) throws IOException {
    try (MappingIterator<Map<String, String>> rows =
        new CsvMapper()
            .readerForMapOf(String.class)
            .with(CsvSchema.emptySchema().withHeader())
            .readValues(file.toFile())) {
      return rows.readAll();
    }
  }
}
