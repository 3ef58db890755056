package io.infergate.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.infergate.api.Default;
import io.infergate.api.Settings;
import io.infergate.api.Udf;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.concurrent.CompletionStage;

/** An asynchronous function, with its own settings and limits. */
public final class StockFunctions {
  /** The section {@code settings.stock} of the configuration. */
  public record Stock(@Default("http://127.0.0.1:8080/stock") String url) {}

  private final HttpClient http = HttpClient.newHttpClient();
  private final Stock stock;

  public StockFunctions(Settings settings) {
    this.stock = settings.section("stock", Stock.class);
  }

  @Udf(
      description = "How many of an article the stock service has",
      deterministic = false,
      concurrency = 16,
      timeoutMillis = 5000)
  public CompletionStage<Integer> inStock(String article) {
    URI query = URI.create(stock.url() + "?article=" + URLEncoder.encode(article, UTF_8));
    return http.sendAsync(HttpRequest.newBuilder(query).build(), BodyHandlers.ofString())
        .thenApply(response -> Integer.valueOf(response.body().strip()));
  }
}
