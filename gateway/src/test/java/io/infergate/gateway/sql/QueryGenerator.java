package io.infergate.gateway.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;

/**
 * Makes random queries twice over: with {@link CountingFunctions}, and with look-ups in the tables
 * that hold those functions' results.
 */
final class QueryGenerator {
  record Sql(String withCalls, String withTables) {
    static Sql of(String text) {
      return new Sql(text, text);
    }

    static Sql of(String format, Sql... parts) {
      return of(format, format, parts);
    }

    static Sql of(String withCalls, String withTables, Sql... parts) {
      return new Sql(
          withCalls.formatted(List.of(parts).stream().map(Sql::withCalls).toArray()),
          withTables.formatted(List.of(parts).stream().map(Sql::withTables).toArray()));
    }

    static Sql join(String separator, List<Sql> parts) {
      return new Sql(
          parts.stream().map(Sql::withCalls).collect(Collectors.joining(separator)),
          parts.stream().map(Sql::withTables).collect(Collectors.joining(separator)));
    }
  }

  private final Random random;
  private final List<Sql> numbers = new ArrayList<>();
  private final List<Sql> images = new ArrayList<>();
  private final List<Sql> texts = new ArrayList<>();
  // Reused, so that calls are often written twice.
  private final List<Sql> earlier = new ArrayList<>();

  QueryGenerator(Random random) {
    this.random = random;
  }

  /** A query with the columns {@code id} and {@code n}, both numbers, and perhaps more. */
  Sql query(int depth) {
    Sql from = source(depth);
    for (int i = 0, joins = random.nextInt(4); i < joins; i++) {
      from = join(from, "r" + i);
    }
    List<Sql> items = new ArrayList<>();
    boolean groups = chance(4);
    if (chance(3)) {
      Sql image = pick(images);
      from = Sql.of("%s", "%s JOIN objects_of listed ON listed.photo = %s", from, image);
      Sql score = new Sql("points", "listed.score");
      items.add(
          Sql.of(
              "objects(%s) AS (what, points)",
              "listed.name AS what, listed.score AS points", image));
      numbers.add(score);
      groups = false;
    }
    Sql where = chance(4) ? Sql.of("true") : condition(2);
    Sql id = groups ? Sql.of("%s + 0", number(2)) : number(2);
    items.add(Sql.of("%s AS id", id));
    items.add(Sql.of(groups ? "sum(%s)::BIGINT AS n" : "%s AS n", number(2)));
    Sql tail = groups ? Sql.of(chance(2) ? " GROUP BY 1" : " GROUP BY %s", id) : Sql.of("");
    String distinct = chance(6) ? "DISTINCT " : "";
    String order = items.size() == 3 ? "1, 2, 3, 4" : "2 DESC, 1";
    String limit = chance(4) ? " ORDER BY " + order + " LIMIT 7" : chance(4) ? " LIMIT 99999" : "";
    return Sql.of(
        "SELECT " + distinct + "%s FROM %s WHERE %s%s" + limit,
        Sql.join(", ", items),
        from,
        where,
        tail);
  }

  private Sql source(int depth) {
    if (depth > 0 && chance(2)) {
      Sql inner = new QueryGenerator(random).query(depth - 1);
      add(numbers, "s.id", "s.n");
      add(images, "encode((s.id % 9)::VARCHAR)");
      add(texts, "'ab'");
      return Sql.of(
          chance(2) ? "(SELECT id, n FROM (%s)) s" : "(WITH w AS (%s) SELECT id, n FROM w) s",
          inner);
    }
    add(numbers, "p.id", "kind");
    add(images, "p.img");
    add(texts, "'a'");
    return Sql.of("photos p");
  }

  private Sql join(Sql left, String alias) {
    String kind = pick(List.of("", "", "LEFT", "LEFT", "RIGHT", "FULL"));
    if (chance(2)) {
      add(numbers, alias + ".id");
      add(texts, alias + ".text", "coalesce(" + alias + ".text, 'ab')");
      Sql pairing = Sql.of("fits(%s, %s)", "look_up_fits(%s, %s)", pick(images), pick(texts));
      Sql on = chance(2) ? Sql.of("%s AND %s", condition(1), pairing) : condition(1);
      return Sql.of("%s " + kind + " JOIN texts " + alias + " ON %s", left, on);
    }
    String join = "%s " + (chance(2) ? "LEFT" : "") + " JOIN ";
    boolean streams = chance(3);
    Sql argument = streams ? Sql.of("%s %% 3", number(1)) : pick(images);
    Sql plain = Sql.of(alias + ".score % 3 <> " + pick(numbers).withCalls() + " % 2");
    Sql on = chance(2) ? Sql.of("true") : plain;
    add(numbers, alias + ".score");
    return streams
        ? Sql.of(
            join + "up_to(%s) " + alias + "(score) ON %s",
            join + "up_to_of " + alias + " ON " + alias + ".bound = %s AND %s",
            left,
            argument,
            on)
        : Sql.of(
            join + "objects(%s) " + alias + " ON %s",
            join + "objects_of " + alias + " ON " + alias + ".photo = %s AND %s",
            left,
            argument,
            on);
  }

  private Sql number(int depth) {
    if (depth == 0 || chance(4)) {
      return chance(6) ? Sql.of(Integer.toString(random.nextInt(5))) : pick(numbers);
    }
    if (!earlier.isEmpty() && chance(3)) {
      return pick(earlier);
    }
    Sql number =
        switch (random.nextInt(7)) {
          case 0 -> Sql.of("twice(%s %% 50)", "look_up_twice(%s %% 50)", number(depth - 1));
          case 1 -> Sql.of("size(%s)", "look_up_size(%s)", pick(images));
          case 2 -> Sql.of("or_zero(%s)", "coalesce(%s, 0)", number(depth - 1));
          case 3 -> Sql.of("gap(%s, %s)::BIGINT", "look_up_gap(%s, %s)", pick(images), pick(texts));
          case 4 -> Sql.of("coalesce(%s, %s)", number(depth - 1), number(depth - 1));
          case 5 -> Sql.of("(%s + %s)", number(depth - 1), number(depth - 1));
          default -> Sql.of("CASE WHEN %s THEN %s END", condition(depth - 1), number(depth - 1));
        };
    earlier.add(number);
    return number;
  }

  private Sql condition(int depth) {
    return switch (random.nextInt(depth == 0 ? 4 : 8)) {
      case 0 -> Sql.of("fits(%s, %s, 1)", "look_up_gap(%s, %s) <= 1", pick(images), pick(texts));
      case 1 -> Sql.of("%s %% 2 = %s %% 2", number(depth), number(depth));
      case 2 ->
          Sql.of("%s " + pick(List.of("<", ">=", "<>")) + " %s", number(depth), number(depth));
      case 3 -> Sql.of("%s IS NOT NULL", number(depth));
      case 4 -> Sql.of("NOT (%s)", condition(depth - 1));
      case 5 -> Sql.of("(%s OR %s)", condition(depth - 1), condition(depth - 1));
      default -> Sql.of("(%s AND %s)", condition(depth - 1), condition(depth - 1));
    };
  }

  private static void add(List<Sql> list, String... columns) {
    for (String column : columns) {
      list.add(Sql.of(column));
    }
  }

  private boolean chance(int oneIn) {
    return random.nextInt(oneIn) == 0;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
