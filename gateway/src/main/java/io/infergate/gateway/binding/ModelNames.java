package io.infergate.gateway.binding;

import com.google.common.reflect.Reflection;
import io.infergate.api.model.Models;
import java.lang.reflect.InvocationTargetException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Notes which models a function class asks for, so that those alone can be loaded for it. */
final class ModelNames {
  private final Set<String> asked = ConcurrentHashMap.newKeySet();

  private final @Nullable String only;

  /** If {@code only} is not null, that model stands in for whichever is asked for. */
  ModelNames(@Nullable String only) {
    this.only = only;
  }

  /** The same models. Every method that gives one takes its name first. */
  Models watch(Models models) {
    return Reflection.newProxy(
        Models.class,
        (proxy, method, arguments) -> {
          if (arguments != null && arguments[0] instanceof String name) {
            String given = only == null ? name : only;
            arguments[0] = given;
            asked.add(given);
          }
          try {
            return method.invoke(models, arguments);
          } catch (InvocationTargetException e) {
            throw e.getTargetException();
          }
        });
  }

  Set<String> asked() {
    return Set.copyOf(asked);
  }
}
