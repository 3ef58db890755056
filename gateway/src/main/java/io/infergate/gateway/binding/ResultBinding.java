package io.infergate.gateway.binding;

import static io.infergate.gateway.binding.TypeBinder.rawClass;
import static io.infergate.gateway.binding.TypeBinder.typeArgument;

import io.infergate.api.Fault;
import io.infergate.api.UdfException;
import io.infergate.gateway.function.Result;
import io.infergate.gateway.function.Result.Cardinality;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.time.DateTimeException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes a method's return type apart: a stage, of a batch, of rows, of values. */
final class ResultBinding {
  private final boolean batch;
  private final Class<?> container;
  private final Cardinality cardinality;
  private final Type valueType;
  private final Binding value;

  ResultBinding(Method method, boolean batch, TypeBinder types) {
    Type type = method.getGenericReturnType();
    if (CompletionStage.class.isAssignableFrom(rawClass(type))) {
      type = typeArgument(type, 0);
    }
    if (batch) {
      if (rawClass(type) != List.class) {
        throw new DefinitionException("a batch function must return a List, an element per row");
      }
      type = typeArgument(type, 0);
    }
    this.batch = batch;
    this.container = rawClass(type);
    if (container == Stream.class) {
      this.cardinality = Cardinality.STREAM;
    } else {
      boolean rows = container == List.class || container == Optional.class;
      this.cardinality = rows ? Cardinality.ROWS : Cardinality.ONE;
    }
    this.valueType = cardinality == Cardinality.ONE ? type : typeArgument(type, 0);
    this.value = types.bind(valueType, method);
  }

  Result result() {
    return new Result(value.type(), cardinality);
  }

  Type valueType() {
    return valueType;
  }

  Binding value() {
    return value;
  }

  /** What a {@code Body} answers, given what the method returned. */
  @Nullable Object toCanonical(@Nullable Object returned) {
    if (returned instanceof CompletionStage<?> stage) {
      return stage.thenApply(this::toCanonical);
    }
    if (batch && returned != null) {
      return TypeBinder.convert((List<?>) returned, this::outcomeOfRow);
    }
    return ofRow(returned);
  }

  private @Nullable Object outcomeOfRow(@Nullable Object returned) {
    try {
      return ofRow(returned);
    } catch (RuntimeException e) {
      return UdfException.from(e, Fault.FUNCTION);
    }
  }

  private @Nullable Object ofRow(@Nullable Object returned) {
    if (returned == null || cardinality == Cardinality.ONE) {
      return ofValue(returned);
    }
    if (returned instanceof Stream<?> stream) {
      return stream.map(this::ofValue);
    }
    List<?> rows =
        container == List.class ? (List<?>) returned : ((Optional<?>) returned).stream().toList();
    return TypeBinder.convert(rows, this::ofValue);
  }

  private @Nullable Object ofValue(@Nullable Object returned) {
    try {
      return value.toCanonical(returned);
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw new UdfException(Fault.FUNCTION, "its result is unusable: " + e.getMessage(), e);
    }
  }
}
