package io.infergate.gateway.location;

import java.util.Optional;

/** Notes that outlive the process. It may forget any of them. */
public interface Memory {
  Optional<String> recall(String key);

  void note(String key, String value);
}
