package io.infergate.gateway.call;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import io.infergate.api.Caller;
import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs why calls failed. A {@link UdfException}'s words were chosen to be shown. Any other
 * exception's may quote a row or a secret, so the log gets only its class and where it was thrown.
 */
public final class FailureLog {
  private static final Logger LOG = LoggerFactory.getLogger(FailureLog.class);
  private static final int MOST_CHARACTERS = 500;
  private static final int MOST_FRAMES = 12;

  private FailureLog() {}

  public static void add(Caller caller, UdfException failure) {
    switch (failure.fault()) {
      case CANCELLED, OVERLOAD -> {} // They come in floods, and say nothing about the call.
      case FUNCTION, INTERNAL ->
          LOG.error("query {}: {}{}", caller.query(), safeText(failure), frames(failure));
      case BAD_INPUT, BAD_REQUEST, UNKNOWN_FUNCTION, MODEL_UNAVAILABLE, UNREACHABLE, TIMEOUT ->
          LOG.warn("query {}: {}", caller.query(), safeText(failure));
    }
  }

  /** The failure's message, on one line and without what it quotes from other exceptions. */
  static String safeText(Throwable failure) {
    String text = UdfException.from(failure, Fault.FUNCTION).getMessage();
    for (Throwable cause : Throwables.getCausalChain(failure)) {
      String quoted = cause instanceof UdfException ? null : cause.getMessage();
      if (quoted != null && !quoted.isEmpty()) {
        text = text.replace(quoted, "[withheld]");
      }
    }
    return Ascii.truncate(text, MOST_CHARACTERS, "...").replaceAll("\\p{Cntrl}", " ");
  }

  private static String frames(UdfException failure) {
    Throwable root = Throwables.getRootCause(failure);
    return Arrays.stream(root.getStackTrace())
        .limit(root instanceof UdfException ? 0 : MOST_FRAMES)
        .map(frame -> "\n\tat " + frame)
        .collect(Collectors.joining());
  }
}
