package io.infergate.gateway.binding;

import static java.util.Objects.requireNonNull;

import io.infergate.api.Fault;
import io.infergate.api.Settings;
import io.infergate.api.Udf;
import io.infergate.api.UdfException;
import io.infergate.api.model.Models;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.function.SqlFunction;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Collects the {@link Udf} methods of objects and classes into a catalogue. */
public final class CatalogueBuilder {
  private final Map<Class<?>, Object> services = new HashMap<>();
  private final TypeBinder types;
  private final List<SqlFunction> functions = new ArrayList<>();
  private final Map<String, Method> methodsByName = new HashMap<>();
  private final Map<String, Set<String>> modelsByFunction = new HashMap<>();

  /** For functions that need neither models nor settings. */
  public CatalogueBuilder() {
    this.types = new TypeBinder(null);
  }

  public CatalogueBuilder(Models models, Settings settings) {
    this.types = new TypeBinder(models);
    services.put(Models.class, models);
    services.put(Settings.class, settings);
  }

  /** Lets the classes that are added from now on ask for this in their constructors. */
  public <T> CatalogueBuilder offer(Class<T> type, T service) {
    services.put(type, service);
    return this;
  }

  /** Adds the annotated methods of an object, or of a class after constructing it. */
  public CatalogueBuilder add(Object objectOrClass) {
    ModelNames models = new ModelNames(null);
    Object target =
        objectOrClass instanceof Class<?> type ? construct(type, models) : objectOrClass;
    MethodBinder binder = new MethodBinder(target, types, UnaryOperator.identity());
    for (Method method : annotatedMethods(target.getClass())) {
      registerWithTwin(binder.bind(method), method, models);
    }
    return this;
  }

  /** Adds functions anew, on another model. The map leads from each new name to an existing one. */
  public void publish(String model, Map<String, String> originals) {
    originals.forEach(
        (name, original) -> {
          Method method = methodsByName.get(original);
          if (method == null || !publishable().contains(original)) {
            throw new DefinitionException(
                "models.%s.publish.%s: '%s' is none of %s"
                    .formatted(model, name, original, publishable()));
          }
          ModelNames models = new ModelNames(model);
          Object target = construct(method.getDeclaringClass(), models);
          TypeBinder itsTypes =
              new TypeBinder(models.watch((Models) requireNonNull(services.get(Models.class))));
          // Its preparations get names of their own too, since they are not the originals'.
          MethodBinder binder =
              new MethodBinder(
                  target,
                  itsTypes,
                  declared -> declared.equals(original) ? name : name + "_" + declared);
          registerWithTwin(binder.bind(method), method, models);
        });
  }

  /** For each function, the names of the models that its class's constructor asked for. */
  public Map<String, Set<String>> modelsByFunction() {
    return Map.copyOf(modelsByFunction);
  }

  public Catalogue build() {
    return new Catalogue(functions);
  }

  /** The functions that use one model, under their declared names. */
  private List<String> publishable() {
    return methodsByName.values().stream()
        .map(Names::ofFunction)
        .filter(name -> modelsByFunction.getOrDefault(name, Set.of()).size() == 1)
        .distinct()
        .sorted()
        .toList();
  }

  private void registerWithTwin(SqlFunction function, Method method, ModelNames models) {
    register(function, method, models);
    function.urlTwin().ifPresent(twin -> register(twin, method, models));
  }

  private void register(SqlFunction function, Method method, ModelNames models) {
    Method earlier = methodsByName.putIfAbsent(function.name(), method);
    if (earlier != null) {
      throw new DefinitionException(
          "%s: the name %s is taken by %s"
              .formatted(Names.of(method), function.name(), Names.of(earlier)));
    }
    functions.add(function);
    modelsByFunction.put(function.name(), models.asked());
  }

  private static List<Method> annotatedMethods(Class<?> type) {
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      for (Method method : owner.getDeclaredMethods()) {
        if (method.isAnnotationPresent(Udf.class) && !Modifier.isPublic(method.getModifiers())) {
          throw new DefinitionException(Names.of(method) + ": a @Udf method must be public");
        }
      }
    }
    List<Method> methods =
        Arrays.stream(type.getMethods())
            .filter(method -> method.isAnnotationPresent(Udf.class) && !method.isBridge())
            .sorted(Comparator.comparing(Method::toString))
            .toList();
    if (methods.isEmpty()) {
      throw new DefinitionException(type.getName() + " has no @Udf method");
    }
    return methods;
  }

  private Object construct(Class<?> type, ModelNames names) {
    Constructor<?>[] constructors =
        type.getConstructors().length > 0 ? type.getConstructors() : type.getDeclaredConstructors();
    Constructor<?> constructor =
        Arrays.stream(constructors)
            .filter(c -> services.keySet().containsAll(List.of(c.getParameterTypes())))
            .max(Comparator.comparing(Constructor::getParameterCount))
            .orElseThrow(
                () ->
                    new DefinitionException(
                        type.getName()
                            + " needs a constructor that takes only Models, Settings, TextSets, Videos or nothing"));
    @Nullable Object[] arguments =
        Arrays.stream(constructor.getParameterTypes())
            .map(services::get)
            .map(service -> service instanceof Models models ? names.watch(models) : service)
            .toArray();
    try {
      return Invoker.of(constructor).call(arguments);
    } catch (RuntimeException | LinkageError e) {
      Throwable cause =
          e instanceof ExceptionInInitializerError && e.getCause() != null ? e.getCause() : e;
      throw new DefinitionException(
          "%s: its constructor failed: %s"
              .formatted(type.getName(), UdfException.from(cause, Fault.FUNCTION).getMessage()),
          e);
    }
  }
}
