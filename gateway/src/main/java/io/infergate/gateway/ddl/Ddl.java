package io.infergate.gateway.ddl;

import static java.util.stream.Collectors.joining;

import com.google.common.net.HostAndPort;
import io.infergate.gateway.config.ConfigException;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.function.Form;
import io.infergate.gateway.function.Parameter;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/** The statements that register a catalogue in an engine that has no overloading. */
public abstract class Ddl {
  /** The URL given, once checked, or else the one that a gateway with these settings has. */
  public static String address(Optional<String> given, String host, int port) {
    String reachable = List.of("0.0.0.0", "::").contains(host) ? "127.0.0.1" : host;
    String text = given.orElseGet(() -> HostAndPort.fromParts(reachable, port).toString());
    String url = text.contains("://") ? text : "http://" + text;
    try {
      URI uri = new URI(url);
      if (uri.getRawAuthority() != null && List.of("http", "https").contains(uri.getScheme())) {
        return uri.getScheme() + "://" + uri.getRawAuthority();
      }
    } catch (URISyntaxException unreadable) {
      // Reported below, with the form that works.
    }
    throw new ConfigException("--address looks like http://host:8815, not " + text);
  }

  public String create(Catalogue catalogue) {
    return preamble() + statements(catalogue, this::create);
  }

  abstract String create(String name, Form form);

  public String drop(Catalogue catalogue) {
    return statements(catalogue, this::drop);
  }

  abstract String drop(String name, Form form);

  /** Comment lines with what the user must know before running the statements. */
  abstract String preamble();

  /** One for the required arguments and, under a second name, one for the full list. */
  private static String statements(
      Catalogue catalogue, BiFunction<String, Form, String> statement) {
    Map<String, Form> forms = new LinkedHashMap<>();
    for (Form form : catalogue.forms()) {
      List<Parameter> optional = form.parameters().stream().filter(Parameter::optional).toList();
      if (!optional.isEmpty() && form.arity() < form.function().parameters().size()) {
        continue;
      }
      String suffix =
          optional.isEmpty()
              ? ""
              : optional.stream().map(Parameter::name).collect(joining("_", "_with_", ""));
      Form earlier = forms.put(form.name() + suffix, form);
      if (earlier != null) {
        throw new ConfigException(
            "%s and %s would both be named %s; rename one"
                .formatted(earlier.handler(), form.handler(), form.name() + suffix));
      }
    }
    return forms.entrySet().stream()
        .map(e -> statement.apply(e.getKey(), e.getValue()) + ";\n")
        .collect(joining());
  }
}
