package io.infergate.gateway.binding;

import static java.util.Map.entry;

import io.infergate.api.Decimal;
import io.infergate.api.Dimensions;
import io.infergate.api.Embedding;
import io.infergate.api.Image;
import io.infergate.api.Json;
import io.infergate.api.model.Models;
import io.infergate.gateway.type.SqlType.DecimalType;
import io.infergate.gateway.type.SqlType.EmbeddingType;
import io.infergate.gateway.type.SqlType.ListType;
import io.infergate.gateway.type.SqlType.MapType;
import io.infergate.gateway.type.SqlType.Member;
import io.infergate.gateway.type.SqlType.Scalar;
import io.infergate.gateway.type.SqlType.StructType;
import io.infergate.gateway.type.Values;
import java.lang.invoke.MethodType;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Array;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Finds the SQL type of a Java type. */
final class TypeBinder {
  private static final DecimalType DEFAULT_DECIMAL = new DecimalType(38, 9);
  private static final Map<Class<?>, Scalar> SCALARS =
      Map.ofEntries(
          entry(Boolean.class, Scalar.BOOLEAN),
          entry(Byte.class, Scalar.TINYINT),
          entry(Short.class, Scalar.SMALLINT),
          entry(Integer.class, Scalar.INT),
          entry(Long.class, Scalar.BIGINT),
          entry(Float.class, Scalar.FLOAT),
          entry(Double.class, Scalar.DOUBLE),
          entry(String.class, Scalar.VARCHAR),
          entry(byte[].class, Scalar.BINARY),
          entry(Image.class, Scalar.IMAGE),
          entry(Json.class, Scalar.JSON),
          entry(LocalDate.class, Scalar.DATE),
          entry(LocalTime.class, Scalar.TIME),
          entry(LocalDateTime.class, Scalar.TIMESTAMP),
          entry(Instant.class, Scalar.TIMESTAMPTZ));

  private final @Nullable Models models;
  private final Set<Class<?>> enclosingRecords = new HashSet<>();

  TypeBinder(@Nullable Models models) {
    this.models = models;
  }

  /** The class of a type, or {@code Object} for a wildcard or type variable. */
  static Class<?> rawClass(Type type) {
    if (type instanceof ParameterizedType parameterized) {
      return rawClass(parameterized.getRawType());
    }
    if (type instanceof GenericArrayType array) {
      return rawClass(array.getGenericComponentType()).arrayType();
    }
    return type instanceof Class<?> plain ? plain : Object.class;
  }

  static Type typeArgument(Type type, int index) {
    if (type instanceof ParameterizedType parameterized) {
      return parameterized.getActualTypeArguments()[index];
    }
    throw new DefinitionException(type.getTypeName() + " needs its type arguments");
  }

  /** Binds a type; {@code site} is the method, parameter or component with its annotations. */
  Binding bind(Type type, AnnotatedElement site) {
    Class<?> raw = rawClass(type);
    Scalar scalar = SCALARS.get(MethodType.methodType(raw).wrap().returnType());
    if (scalar != null) {
      return scalar(scalar, !raw.isPrimitive());
    }
    if (raw == BigDecimal.class) {
      return decimal(site.getAnnotation(Decimal.class));
    }
    if (raw == Embedding.class) {
      return embedding(site.getAnnotation(Dimensions.class));
    }
    if (raw.isArray()) {
      Type element =
          type instanceof GenericArrayType array
              ? array.getGenericComponentType()
              : raw.componentType();
      return array(raw.componentType(), bind(element, site));
    }
    if (raw == List.class) {
      return list(bind(typeArgument(type, 0), site));
    }
    if (raw == Map.class) {
      return map(bind(typeArgument(type, 0), site), bind(typeArgument(type, 1), site));
    }
    if (raw.isRecord()) {
      return record(raw);
    }
    throw new DefinitionException(type.getTypeName() + " has no SQL type");
  }

  private static Binding scalar(Scalar scalar, boolean nullable) {
    UnaryOperator<Object> fit =
        switch (scalar) {
          case JSON -> value -> Values.checked((Json) value);
          case DATE -> value -> withinDate32((LocalDate) value);
          case TIME -> value -> ((LocalTime) value).truncatedTo(ChronoUnit.MICROS);
          case TIMESTAMP ->
              value ->
                  LocalDateTime.ofInstant(
                      toMicros(((LocalDateTime) value).toInstant(ZoneOffset.UTC)), ZoneOffset.UTC);
          case TIMESTAMPTZ -> value -> toMicros((Instant) value);
          case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, VARCHAR, BINARY, IMAGE ->
              value -> value;
        };
    return new Binding(scalar, nullable, value -> value, fit);
  }

  private static LocalDate withinDate32(LocalDate date) {
    if (date.toEpochDay() != (int) date.toEpochDay()) {
      throw new IllegalArgumentException("a date is out of range");
    }
    return date;
  }

  private static Instant toMicros(Instant instant) {
    return Instant.EPOCH.plus(Values.micros(instant), ChronoUnit.MICROS);
  }

  private static Binding decimal(@Nullable Decimal declared) {
    DecimalType type =
        declared == null
            ? DEFAULT_DECIMAL
            : new DecimalType(declared.precision(), declared.scale());
    if (type.precision() < 1
        || type.precision() > 38
        || type.scale() < 0
        || type.scale() > type.precision()) {
      throw new DefinitionException(
          type.sql() + " needs a precision from 1 to 38, and a scale from 0 to the precision");
    }
    return new Binding(type, true, value -> value, value -> Values.fit(type, (BigDecimal) value));
  }

  private Binding embedding(@Nullable Dimensions declared) {
    if (declared == null) {
      return Binding.same(new EmbeddingType(() -> 0), true);
    }
    IntSupplier dimensions = dimensions(declared);
    UnaryOperator<Object> check =
        value -> {
          int length = ((Embedding) value).dimensions();
          if (length != dimensions.getAsInt()) {
            throw new IllegalArgumentException(
                "an embedding has %d dimensions, not %d".formatted(length, dimensions.getAsInt()));
          }
          return value;
        };
    return new Binding(new EmbeddingType(dimensions), true, check, check);
  }

  private IntSupplier dimensions(Dimensions declared) {
    if (declared.model().isEmpty() ? declared.value() < 1 : declared.value() != 0) {
      throw new DefinitionException("@Dimensions needs either a positive length or a model");
    }
    if (declared.model().isEmpty()) {
      int fixed = declared.value();
      return () -> fixed;
    }
    Models source = models;
    if (source == null) {
      throw new DefinitionException("@Dimensions names a model, but there are none");
    }
    String model = declared.model();
    AtomicInteger known = new AtomicInteger();
    return () -> known.updateAndGet(length -> length > 0 ? length : source.dimensions(model));
  }

  private static Binding array(Class<?> component, Binding element) {
    return new Binding(
        new ListType(element.type(), element.nullable()),
        true,
        canonical -> {
          List<?> elements = (List<?>) canonical;
          Object array = Array.newInstance(component, elements.size());
          for (int i = 0; i < elements.size(); i++) {
            Array.set(array, i, element.toJava(elements.get(i)));
          }
          return array;
        },
        array -> {
          @Nullable Object[] elements = new Object[Array.getLength(array)];
          Arrays.setAll(elements, i -> element.toCanonical(Array.get(array, i)));
          return Arrays.asList(elements);
        });
  }

  static Binding list(Binding element) {
    return new Binding(
        new ListType(element.type(), true),
        true,
        list -> convert((List<?>) list, element::toJava),
        list -> convert((List<?>) list, element::toCanonical));
  }

  static List<@Nullable Object> convert(
      List<?> list, Function<@Nullable Object, @Nullable Object> each) {
    List<@Nullable Object> converted = new ArrayList<>(list.size());
    for (Object element : list) {
      converted.add(each.apply(element));
    }
    return converted;
  }

  private static Binding map(Binding key, Binding value) {
    boolean comparable =
        key.type() instanceof DecimalType
            || (key.type() instanceof Scalar scalar
                && !Set.of(Scalar.BINARY, Scalar.IMAGE, Scalar.JSON).contains(scalar));
    if (!comparable) {
      throw new DefinitionException("a map's keys cannot be " + key.type().sql());
    }
    return new Binding(
        new MapType(key.type(), value.type()),
        true,
        map -> convert((Map<?, ?>) map, key::toJava, value::toJava),
        map -> convert((Map<?, ?>) map, key::toCanonical, value::toCanonical));
  }

  private static Map<Object, @Nullable Object> convert(
      Map<?, ?> map,
      Function<@Nullable Object, @Nullable Object> keys,
      Function<@Nullable Object, @Nullable Object> values) {
    Map<Object, @Nullable Object> converted = new LinkedHashMap<>();
    map.forEach((key, value) -> converted.put(keys.apply(key), values.apply(value)));
    if (converted.containsKey(null) || converted.size() < map.size()) {
      throw new IllegalArgumentException("a map's key is NULL or occurs twice");
    }
    return converted;
  }

  private Binding record(Class<?> record) {
    RecordComponent[] components = record.getRecordComponents();
    if (components.length == 0 || !enclosingRecords.add(record)) {
      throw new DefinitionException(record.getName() + " is empty or contains itself");
    }
    List<Member> members = new ArrayList<>();
    List<Binding> bindings = new ArrayList<>();
    List<Invoker> accessors = new ArrayList<>();
    try {
      for (RecordComponent component : components) {
        Binding binding = bind(component.getGenericType(), component);
        members.add(
            new Member(Names.snakeCase(component.getName()), binding.type(), binding.nullable()));
        bindings.add(binding);
        accessors.add(Invoker.of(component.getAccessor(), null));
      }
    } finally {
      enclosingRecords.remove(record);
    }
    if (members.stream().map(Member::name).distinct().count() < members.size()) {
      throw new DefinitionException(record.getName() + " has two components with one SQL name");
    }
    Invoker constructor = canonicalConstructor(record);
    return new Binding(
        new StructType(List.copyOf(members)),
        true,
        canonical -> {
          @Nullable Object[] values = new Object[components.length];
          Arrays.setAll(values, i -> bindings.get(i).toJava(((List<?>) canonical).get(i)));
          return constructor.call(values);
        },
        instance -> {
          @Nullable Object[] values = new Object[components.length];
          Arrays.setAll(values, i -> bindings.get(i).toCanonical(accessors.get(i).call(instance)));
          return Arrays.asList(values);
        });
  }

  private static Invoker canonicalConstructor(Class<?> record) {
    Class<?>[] types =
        Arrays.stream(record.getRecordComponents())
            .map(RecordComponent::getType)
            .toArray(Class[]::new);
    try {
      return Invoker.of(record.getDeclaredConstructor(types));
    } catch (NoSuchMethodException e) {
      throw new LinkageError("every record has a canonical constructor", e);
    }
  }
}
