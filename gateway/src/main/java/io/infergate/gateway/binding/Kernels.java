package io.infergate.gateway.binding;

import static java.lang.invoke.MethodHandles.arrayElementGetter;
import static java.lang.invoke.MethodHandles.collectArguments;
import static java.lang.invoke.MethodHandles.explicitCastArguments;
import static java.lang.invoke.MethodHandles.filterArguments;
import static java.lang.invoke.MethodHandles.filterReturnValue;
import static java.lang.invoke.MethodHandles.identity;
import static java.lang.invoke.MethodHandles.insertArguments;
import static java.lang.invoke.MethodHandles.permuteArguments;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Adapts a method of primitives to an {@link io.infergate.gateway.function.UnboxedBody}. */
final class Kernels {
  private Kernels() {}

  static boolean suit(Method method) {
    return method.getReturnType().isPrimitive()
        && Arrays.stream(method.getParameterTypes()).allMatch(Class::isPrimitive);
  }

  static MethodHandle of(MethodHandle method) {
    int arity = method.type().parameterCount();
    MethodHandle kernel = filterReturnValue(method, toWord(method.type().returnType()));
    for (int i = arity - 1; i >= 0; i--) {
      MethodHandle column = insertArguments(arrayElementGetter(long[][].class), 1, i);
      MethodHandle word = filterArguments(arrayElementGetter(long[].class), 0, column);
      MethodHandle argument = filterReturnValue(word, fromWord(method.type().parameterType(i)));
      kernel = collectArguments(kernel, i, argument);
    }
    // Each argument has brought its own (columns, row), and all are to share one pair.
    return permuteArguments(
        kernel,
        methodType(long.class, long[][].class, int.class),
        IntStream.range(0, 2 * arity).map(position -> position % 2).toArray());
  }

  private static MethodHandle fromWord(Class<?> type) {
    MethodHandle decode = identity(type);
    if (type == float.class) {
      decode = find(Float.class, "intBitsToFloat", float.class, int.class);
    } else if (type == double.class) {
      decode = find(Double.class, "longBitsToDouble", double.class, long.class);
    }
    return explicitCastArguments(decode, methodType(type, long.class));
  }

  private static MethodHandle toWord(Class<?> type) {
    MethodHandle encode = identity(type);
    if (type == float.class) {
      encode = find(Float.class, "floatToRawIntBits", int.class, float.class);
    } else if (type == double.class) {
      encode = find(Double.class, "doubleToRawLongBits", long.class, double.class);
    }
    return explicitCastArguments(encode, methodType(long.class, type));
  }

  private static MethodHandle find(Class<?> owner, String name, Class<?> to, Class<?> from) {
    try {
      return MethodHandles.publicLookup().findStatic(owner, name, methodType(to, from));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("every Java runtime has " + name, e);
    }
  }
}
