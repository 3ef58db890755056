package io.infergate.gateway.sql.output;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Reads the types of a nested value's parts from DuckDB's spelling of its type. */
record NestedType(String text) {
  private static final NestedType UNKNOWN = new NestedType("");
  private static final Pattern QUOTED = Pattern.compile("\"[^\"]*\"|'[^']*'");

  boolean isBlob() {
    return text.equals("BLOB");
  }

  /** The type of a map's keys. Other objects have names as their keys. */
  NestedType key() {
    return text.startsWith("MAP(") ? new NestedType(parameters().get(0)) : UNKNOWN;
  }

  /** The type of the part at this position of a JSON array. */
  NestedType element(int index) {
    if (text.endsWith("]")) {
      return new NestedType(text.substring(0, text.lastIndexOf('[')));
    }
    return text.startsWith("TUPLE(") ? new NestedType(parameters().get(index)) : UNKNOWN;
  }

  /** The type of the part under this key of a JSON object. */
  NestedType member(String name) {
    if (text.startsWith("MAP(")) {
      return new NestedType(parameters().get(1));
    }
    for (String member : parameters()) {
      int space = masked(member).indexOf(' ');
      String spelled = member.substring(0, Math.max(space, 0));
      if (spelled.equals(name) || spelled.equals('"' + name.replace("\"", "\"\"") + '"')) {
        return new NestedType(member.substring(space + 1));
      }
    }
    return UNKNOWN;
  }

  private List<String> parameters() {
    List<String> parameters = new ArrayList<>();
    String masked = masked(text);
    int start = masked.indexOf('(') + 1;
    for (int i = start, depth = 1; start > 0 && depth > 0; i++) {
      char c = masked.charAt(i);
      depth += c == '(' ? 1 : c == ')' ? -1 : 0;
      if (depth == 0 || (depth == 1 && c == ',')) {
        parameters.add(text.substring(start, i).strip());
        start = i + 1;
      }
    }
    return parameters;
  }

  /** Quoted names and an enum's values may hold any punctuation. */
  private static String masked(String type) {
    return QUOTED.matcher(type).replaceAll(quoted -> "_".repeat(quoted.group().length()));
  }
}
