package io.infergate.gateway.http;

import com.fasterxml.jackson.databind.JsonNode;
import io.infergate.api.Caller;
import io.infergate.gateway.call.CallPath;
import io.infergate.gateway.function.Catalogue;
import io.infergate.gateway.function.Form;
import io.infergate.gateway.limit.Budget;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;

/** The functions as JSON over HTTP, for requests that have been let in. */
public final class HttpApi {
  static final String JSON = "application/json";
  static final String FUNCTIONS = "/v1/functions";
  private static final String OPENAPI = "/v1/openapi.json";

  private final Catalogue catalogue;
  private final CallPath callPath;
  private final Budget budget;
  private final int mostMebibytes;

  public HttpApi(Catalogue catalogue, CallPath callPath, Budget budget, int mostMebibytes) {
    this.catalogue = catalogue;
    this.callPath = callPath;
    this.budget = budget;
    this.mostMebibytes = mostMebibytes;
  }

  /** Takes over a request, on its event loop. */
  public void handle(HttpServerRequest request) {
    try {
      route(String.valueOf(request.path()), request);
    } catch (RuntimeException failure) {
      HttpError.of(failure, new Caller()).send(request);
    }
  }

  private void route(String path, HttpServerRequest request) {
    if (path.equals(FUNCTIONS) || path.equals(OPENAPI)) {
      require(HttpMethod.GET, request);
      JsonNode document = path.equals(OPENAPI) ? OpenApi.of(catalogue) : Listing.of(catalogue);
      request.response().putHeader("content-type", JSON).end(document + "\n");
    } else if (path.startsWith(FUNCTIONS + "/") && path.lastIndexOf('/') == FUNCTIONS.length()) {
      Form form = catalogue.resolve(path.substring(FUNCTIONS.length() + 1));
      require(HttpMethod.POST, request);
      new Invocation(form, callPath, request, new Lease(budget, mostMebibytes)).start();
    } else {
      throw new HttpError(
          404,
          "not_found",
          "this port serves Arrow Flight, %s, %s/NAME, %s, /health/live and /health/ready"
              .formatted(FUNCTIONS, FUNCTIONS, OPENAPI));
    }
  }

  private static void require(HttpMethod method, HttpServerRequest request) {
    if (!request.method().equals(method)) {
      request.response().putHeader("allow", method.name());
      throw new HttpError(405, "bad_request", "this path takes " + method.name());
    }
  }
}
