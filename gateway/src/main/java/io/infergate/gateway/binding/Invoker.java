package io.infergate.gateway.binding;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Calls a user's method or constructor, passing on what it throws. */
final class Invoker {
  private final MethodHandle spread;

  private Invoker(MethodHandle handle) {
    int count = handle.type().parameterCount();
    this.spread =
        handle
            .asFixedArity()
            .asType(MethodType.genericMethodType(count))
            .asSpreader(Object[].class, count);
  }

  /** With a null {@code target}, an instance method takes its receiver as the first argument. */
  static Invoker of(Method method, @Nullable Object target) {
    return new Invoker(handle(method, target));
  }

  static Invoker of(Constructor<?> constructor) {
    constructor.setAccessible(true);
    try {
      return new Invoker(MethodHandles.lookup().unreflectConstructor(constructor));
    } catch (IllegalAccessException e) {
      throw new DefinitionException("cannot call " + constructor, e);
    }
  }

  static MethodHandle handle(Method method, @Nullable Object target) {
    method.setAccessible(true);
    try {
      MethodHandle handle = MethodHandles.lookup().unreflect(method);
      boolean unbound = target == null || Modifier.isStatic(method.getModifiers());
      return unbound ? handle : handle.bindTo(target);
    } catch (IllegalAccessException e) {
      throw new DefinitionException("cannot call " + Names.of(method), e);
    }
  }

  Object call(@Nullable Object... arguments) {
    try {
      return (Object) spread.invokeExact(arguments);
    } catch (RuntimeException | Error unchecked) {
      throw unchecked;
    } catch (Throwable checked) {
      throw new CompletionException(checked);
    }
  }
}
