package io.infergate.examples;

import io.infergate.api.Default;
import io.infergate.api.Fault;
import io.infergate.api.Udf;
import io.infergate.api.UdfException;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A value, columns and rows. */
public final class TextFunctions {
  private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}]+");

  public record Address(String mailbox, String domain) {}

  public record Word(String word, int letters) {}

  @Udf(description = "Degrees Fahrenheit in Celsius")
  public double celsius(double fahrenheit) {
    return (fahrenheit - 32) / 1.8;
  }

  @Udf(description = "The two halves of an email address")
  public Address splitEmail(String email) {
    int at = email.lastIndexOf('@');
    if (at < 0) {
      throw new UdfException(Fault.BAD_INPUT, "an email address needs an @");
    }
    return new Address(email.substring(0, at), email.substring(at + 1));
  }

  @Udf(description = "A row for each word that is long enough")
  public Stream<Word> words(String text, @Default("1") int shortest) {
    return WORD.matcher(text)
        .results()
        .map(found -> new Word(found.group(), (int) found.group().codePoints().count()))
        .filter(word -> word.letters() >= shortest);
  }
}
