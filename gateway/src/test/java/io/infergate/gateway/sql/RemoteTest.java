package io.infergate.gateway.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.infergate.gateway.flight.RemoteGateway;
import io.infergate.gateway.testing.TestServer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The same plans, with the functions on a server. */
class RemoteTest extends SessionTestBase {
  private TestServer server;
  private RemoteGateway remote;

  @BeforeEach
  void connect() {
    server = new TestServer(catalogue, Map.of());
    remote = new RemoteGateway("127.0.0.1:" + server.server.port(), Optional.empty());
    session.close();
    open(remote.catalogue());
  }

  @AfterEach
  void disconnect() throws Exception {
    remote.close();
    server.close();
  }

  @Test
  void everyShapeGivesWhatItGivesLocally() {
    List<String> queries =
        List.of(
            "SELECT id, objects(img), parts(id), twice(id) FROM photos ORDER BY ALL",
            "SELECT id, up_to FROM texts LEFT JOIN up_to(id - 1) ON true ORDER BY ALL",
            "SELECT p.id, t.id FROM photos p LEFT JOIN texts t ON fits(img, text, 1) ORDER BY ALL",
            "SELECT try_size(encode(text)), or_zero(NULL), text_vector(text) FROM texts",
            "FROM up_to(1000000000) LIMIT 3");
    List<List<String>> remotely = queries.stream().map(this::rows).toList();
    session.close();
    open(catalogue);
    assertThat(remotely).isEqualTo(queries.stream().map(this::rows).toList());
  }

  @Test
  void aJoinSendsEachSideOnce() {
    photos(100);
    assertThat(rows("SELECT count(*) FROM photos JOIN texts ON fits(img, text)"))
        .containsExactly("60");
    assertThat(inputs("photo")).isEqualTo(100);
    assertThat(inputs("text")).isEqualTo(3);
  }

  @Test
  void aBadRowIsNamedOnce() {
    failureOf("SELECT size(encode(text)) FROM texts WHERE id = 1")
        .hasMessage("size failed on row 1: not a photo");
  }
}
