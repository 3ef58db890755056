package io.infergate.gateway.binding;

import static io.infergate.gateway.binding.TypeBinder.rawClass;
import static io.infergate.gateway.binding.TypeBinder.typeArgument;

import io.infergate.api.Default;
import io.infergate.api.Fault;
import io.infergate.api.PreparedBy;
import io.infergate.api.Udf;
import io.infergate.api.UdfException;
import io.infergate.gateway.function.Body;
import io.infergate.gateway.function.Form;
import io.infergate.gateway.function.Lane;
import io.infergate.gateway.function.Parameter;
import io.infergate.gateway.function.SqlFunction;
import io.infergate.gateway.function.Traits;
import io.infergate.gateway.function.UnboxedBody;
import io.infergate.gateway.type.Values;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns the annotated methods of one object into functions. */
final class MethodBinder {
  private static final Pattern NAME = Pattern.compile("[a-z][a-z0-9_]{0,47}");

  private record Bound(SqlFunction function, ResultBinding result) {}

  /**
   * One parameter of the method.
   *
   * @param wrapped whether it is an {@code Optional}
   * @param omitted the canonical value when a call leaves it out
   */
  private record Argument(
      Parameter parameter, Binding binding, boolean wrapped, @Nullable Object omitted) {
    @Nullable Object toJava(@Nullable Object canonical) {
      try {
        Object value = binding.toJava(canonical);
        return wrapped ? Optional.ofNullable(value) : value;
      } catch (IllegalArgumentException e) {
        throw new UdfException(Fault.BAD_INPUT, parameter.name() + ": " + e.getMessage(), e);
      }
    }
  }

  private final Object target;
  private final TypeBinder types;
  private final Map<Method, Bound> bound = new HashMap<>();
  private final UnaryOperator<String> naming;

  /** {@code naming} gives a function's name from the one that its method declares. */
  MethodBinder(Object target, TypeBinder types, UnaryOperator<String> naming) {
    this.naming = naming;
    this.target = target;
    this.types = types;
  }

  SqlFunction bind(Method method) {
    try {
      return bindAnnotated(method).function();
    } catch (DefinitionException e) {
      throw new DefinitionException(Names.of(method) + ": " + e.getMessage(), e);
    }
  }

  /** Once per method, so that a function and its use as a preparation share one lane. */
  private Bound bindAnnotated(Method method) {
    Bound known = bound.get(method);
    if (known != null) {
      return known;
    }
    Udf udf = method.getAnnotation(Udf.class);
    String name = naming.apply(Names.ofFunction(method));
    if (!NAME.matcher(name).matches() || name.startsWith(Form.TRY)) {
      throw new DefinitionException(
          "the name '%s' must be up to 48 of a-z, 0-9 and _, starting with a letter and not with %s"
              .formatted(name, Form.TRY));
    }
    if (udf.concurrency() < 0 || udf.timeoutMillis() < 0) {
      throw new DefinitionException("concurrency and timeoutMillis cannot be negative");
    }
    Lane lane =
        new Lane(udf.concurrency(), udf.timeoutMillis(), target.getClass().getClassLoader());
    Traits traits = new Traits(udf.deterministic(), udf.seesNulls(), lane);
    Bound made = bind(method, name, udf.description(), traits, udf.batch());
    bound.put(method, made);
    return made;
  }

  private Bound bind(Method method, String name, String description, Traits traits, boolean batch) {
    List<Argument> arguments = new ArrayList<>();
    boolean afterOptional = false;
    for (java.lang.reflect.Parameter declared : method.getParameters()) {
      String parameterName =
          declared.isNamePresent()
              ? Names.snakeCase(declared.getName())
              : "arg" + (arguments.size() + 1);
      Argument argument;
      try {
        argument = argument(declared, parameterName, traits, batch);
        if (afterOptional && !argument.parameter().optional()) {
          throw new DefinitionException("it is required, but follows an optional one");
        }
      } catch (DefinitionException e) {
        throw new DefinitionException("parameter " + parameterName + ": " + e.getMessage(), e);
      }
      afterOptional = argument.parameter().optional();
      arguments.add(argument);
    }
    if (batch && arguments.isEmpty()) {
      throw new DefinitionException(
          "a batch function needs a parameter, to know how many rows it has");
    }
    ResultBinding result = new ResultBinding(method, batch, types);
    Invoker invoker = Invoker.of(method, target);
    Body body = batch ? perBatch(invoker, arguments, result) : perRow(invoker, arguments, result);
    List<Parameter> parameters = arguments.stream().map(Argument::parameter).toList();
    if (body instanceof Body.PerRow boxed
        && Kernels.suit(method)
        && traits.deterministic()
        && !traits.lane().hasLimits()
        && parameters.stream().allMatch(p -> p.preparation() == null)) {
      body = new UnboxedBody(boxed, Kernels.of(Invoker.handle(method, target)));
    }
    boolean deterministic =
        traits.deterministic()
            && parameters.stream()
                .allMatch(p -> p.preparation() == null || p.preparation().traits().deterministic());
    Traits whole = new Traits(deterministic, traits.seesNulls(), traits.lane());
    return new Bound(
        new SqlFunction(name, description, parameters, result.result(), whole, body), result);
  }

  private Argument argument(
      java.lang.reflect.Parameter declared, String name, Traits traits, boolean batch) {
    Type type = declared.getParameterizedType();
    if (batch) {
      if (rawClass(type) != List.class) {
        throw new DefinitionException("a batch function takes Lists, an element per row");
      }
      type = typeArgument(type, 0);
    }
    if (traits.seesNulls() && rawClass(type).isPrimitive()) {
      throw new DefinitionException("a function that sees NULLs cannot take " + type.getTypeName());
    }
    Default fallback = declared.getAnnotation(Default.class);
    boolean wrapped = rawClass(type) == Optional.class;
    PreparedBy preparedBy = declared.getAnnotation(PreparedBy.class);
    if (preparedBy != null) {
      if (fallback != null || wrapped) {
        throw new DefinitionException("a prepared parameter cannot be optional");
      }
      return prepared(name, type, preparedBy.value(), traits);
    }
    Binding binding = types.bind(wrapped ? typeArgument(type, 0) : type, declared);
    String text = fallback == null ? null : fallback.value();
    Parameter parameter = new Parameter(name, binding.type(), wrapped || text != null, text, null);
    return new Argument(
        parameter, binding, wrapped, text == null ? null : parseDefault(binding, text));
  }

  private static Object parseDefault(Binding binding, String text) {
    try {
      return Values.parse(binding.type(), text);
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new DefinitionException(
          "the default \"%s\" is no %s".formatted(text, binding.type().sql()), e);
    }
  }

  private Argument prepared(String name, Type type, String methodName, Traits traits) {
    List<Method> candidates =
        Arrays.stream(target.getClass().getMethods())
            .filter(
                m -> m.getName().equals(methodName) && m.getParameterCount() == 1 && !m.isBridge())
            .toList();
    if (candidates.size() != 1) {
      throw new DefinitionException(
          "@PreparedBy needs exactly one public method " + methodName + " with one parameter");
    }
    Method method = candidates.get(0);
    if (method.getParameters()[0].isAnnotationPresent(PreparedBy.class)) {
      throw new DefinitionException("the preparation " + methodName + " cannot have one itself");
    }
    Bound preparation =
        method.isAnnotationPresent(Udf.class)
            ? bindAnnotated(method)
            : bind(
                method,
                Names.snakeCase(methodName),
                "",
                new Traits(traits.deterministic(), false, traits.lane()),
                false);
    SqlFunction function = preparation.function();
    if (function.traits().seesNulls() && !traits.seesNulls()) {
      throw new DefinitionException(methodName + " sees NULLs, so this function must too");
    }
    if (function.result().isRows()
        || !boxed(preparation.result().valueType()).equals(boxed(type))) {
      throw new DefinitionException(methodName + " must return one " + type.getTypeName());
    }
    Parameter parameter =
        new Parameter(name, function.parameters().get(0).type(), false, null, function);
    return new Argument(parameter, preparation.result().value(), false, null);
  }

  private static Type boxed(Type type) {
    return type instanceof Class<?> plain ? MethodType.methodType(plain).wrap().returnType() : type;
  }

  private static Body.PerRow perRow(
      Invoker invoker, List<Argument> arguments, ResultBinding result) {
    return given -> {
      @Nullable Object[] values = new Object[arguments.size()];
      for (int i = 0; i < values.length; i++) {
        Argument argument = arguments.get(i);
        values[i] = argument.toJava(i < given.length ? given[i] : argument.omitted());
      }
      return result.toCanonical(invoker.call(values));
    };
  }

  private static Body.PerBatch perBatch(
      Invoker invoker, List<Argument> arguments, ResultBinding result) {
    return (given, rows) -> {
      @Nullable Object[] columns = new Object[arguments.size()];
      for (int i = 0; i < columns.length; i++) {
        Argument argument = arguments.get(i);
        List<?> column =
            i < given.size() ? given.get(i) : Collections.nCopies(rows, argument.omitted());
        columns[i] = TypeBinder.convert(column, argument::toJava);
      }
      return result.toCanonical(invoker.call(columns));
    };
  }
}
