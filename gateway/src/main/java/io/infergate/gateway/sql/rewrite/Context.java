package io.infergate.gateway.sql.rewrite;

import io.infergate.gateway.sql.bridge.Internal;
import io.infergate.gateway.sql.syntax.Parser;
import java.util.concurrent.atomic.AtomicInteger;

/** What the steps that rewrite one statement share. */
record Context(Parser parser, Binder binder, Functions functions, AtomicInteger numbers) {
  /** A number that nothing else in the statement has. */
  int newNumber() {
    return numbers.incrementAndGet();
  }

  /** A name for a column or a table that users never see. */
  String newName() {
    return Internal.PREFIX + newNumber();
  }
}
