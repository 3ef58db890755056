package io.infergate.gateway.call;

import static org.assertj.core.api.Assertions.assertThat;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.junit.jupiter.api.Test;

class FailureLogTest {
  @Test
  void whatOtherExceptionsSayIsWithheldAtAnyDepth() {
    IOException inner = new IOException("GET /a?signature=s3cret");
    assertThat(FailureLog.safeText(new UncheckedIOException(inner)))
        .isEqualTo("java.io.UncheckedIOException: [withheld]");
    assertThat(
            FailureLog.safeText(
                new UdfException(Fault.UNREACHABLE, "no store: " + inner.getMessage(), inner)))
        .isEqualTo("no store: [withheld]");
  }

  @Test
  void aMessageStaysOneShortLine() {
    assertThat(FailureLog.safeText(new UdfException(Fault.BAD_REQUEST, "a\nb" + "c".repeat(9999))))
        .startsWith("a bc")
        .hasSize(500);
  }
}
