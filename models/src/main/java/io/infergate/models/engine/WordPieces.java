package io.infergate.models.engine;

import static io.infergate.models.checkpoint.Checkpoint.unusable;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** BERT's rules for text, which make a tokenizer of a plain {@code vocab.txt}. */
public record WordPieces(boolean lowersCase, boolean stripsAccents, boolean splitsChinese) {
  private static final List<String> MARKS = List.of("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]");
  private static final String MARK =
      """
      {"id": %s, "content": "%s", "special": true,
       "single_word": false, "lstrip": false, "rstrip": false, "normalized": false}""";
  private static final String DEFINITION =
      """
      {"added_tokens": %s,
       "normalizer": {"type": "BertNormalizer", "clean_text": true,
                      "lowercase": %s, "strip_accents": %s, "handle_chinese_chars": %s},
       "pre_tokenizer": {"type": "BertPreTokenizer"},
       "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", %s], "sep": ["[SEP]", %s]},
       "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
                 "max_input_chars_per_word": 100, "vocab": %s}}""";

  public Tokenizer tokenizer(Path vocabulary) {
    Map<String, Integer> ids = new HashMap<>();
    try {
      List<String> pieces = Files.readAllLines(vocabulary);
      for (int id = 0; id < pieces.size(); id++) {
        ids.put(pieces.get(id), id);
      }
    } catch (IOException e) {
      throw unusable("cannot read " + vocabulary + ": " + e);
    }
    if (!ids.keySet().containsAll(MARKS)) {
      throw unusable(vocabulary + " lacks one of " + MARKS);
    }
    String json =
        DEFINITION.formatted(
            MARKS.stream().map(mark -> MARK.formatted(ids.get(mark), mark)).toList(),
            lowersCase,
            stripsAccents,
            splitsChinese,
            ids.get("[CLS]"),
            ids.get("[SEP]"),
            new ObjectMapper().valueToTree(ids).toString());
    return new Tokenizer(vocabulary, () -> new ByteArrayInputStream(json.getBytes(UTF_8)));
  }
}
