package io.infergate.examples;

import io.infergate.gateway.Gateway;
import io.infergate.gateway.server.Server;

/** The gateway inside a program of your own. */
public final class EmbeddedServer {
  private EmbeddedServer() {}

  public static void main(String[] arguments) throws InterruptedException {
    try (Gateway gateway = Gateway.builder().add(TextFunctions.class).build();
        Server server = gateway.serve()) {
      server.await();
    }
  }
}
