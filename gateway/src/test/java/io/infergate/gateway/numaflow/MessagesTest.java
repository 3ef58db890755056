package io.infergate.gateway.numaflow;

import static io.infergate.gateway.numaflow.MapClient.field;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** What a message's value means, and what its results hold. */
class MessagesTest extends MapFixture {
  @Test
  void aLoneTextOrImageIsTheValueItself() {
    var words = serve("words");
    assertThat(words.ask("a 猫"))
        .containsExactly("ok {'position':0,'word':'a'}", "ok {'position':1,'word':'猫'}");
    assertThat(words.ask("")).containsExactly(DROPPED);
    words.sendRequest("1", field(2, ByteString.fromHex("ff")));
    assertThat(words.next().show().get(0)).contains("expected UTF-8", "'payload':'/w=='");

    assertThat(serve("describe", "args.label=", "args.weight=2").ask("GIF"))
        .containsExactly("ok {'describe':':3:2.0'}");
  }

  @Test
  void otherwiseItIsAnObjectOfNamedArguments() {
    var scaled = serve("scaled");
    assertThat(scaled.ask("{'other': [{}], 'value': 2}")).containsExactly("ok {'scaled':20}");
    assertThat(scaled.ask("{'plus': 1, 'value': 2}")).containsExactly("ok {'scaled':21}");
    assertThat(scaled.ask("{'value': null}")).containsExactly("ok {'scaled':null}");
    assertThat(serve("describe").ask("{'image': 'AAA=', 'label': 'x'}"))
        .containsExactly("ok {'describe':'x:2'}");
  }

  @Test
  void constantsComeFromTheEnvironmentTooAndBeatTheMessage() {
    environment.put("INFERGATE_NUMAFLOW_ARGS_TIMES", "3");
    environment.put("INFERGATE_NUMAFLOW_ARGS_PLUS", "100");
    assertThat(serve("scaled", "args.plus=1").ask("{'value': 2, 'times': 5}"))
        .containsExactly("ok {'scaled':7}");
  }

  @Test
  void keptFieldsAreUnchangedAndNeverOverwritten() {
    assertThat(
            serve("words", "keep_input=true")
                .ask("{'id': 1.10, 'text': 'a', 'word': [null], 'input_word': 2}"))
        .containsExactly(
            "ok {'id':1.10,'input_input_word':[null],'input_word':2,'position':0,'word':'a'}");
  }

  @Test
  void aFilterPassesTheMessageItself() {
    var bare = serve("contains", "filter=true", "args.part=cat");
    assertThat(bare.ask("a cat")).containsExactly("ok a cat");
    assertThat(bare.ask("a dog")).containsExactly(DROPPED);
    var json = serve("contains", "filter=true", "args.part=cat", "json=true");
    assertThat(json.ask("{ 'text': 'cat' }")).containsExactly("ok { 'text': 'cat' }");
    assertThat(json.ask("{'text': null, 'cat': 1}")).containsExactly(DROPPED);
  }

  @Test
  void aColumnBecomesATagButNeverAReservedOne() {
    assertThat(serve("words", "tag=word").ask("cat error " + DROPPED))
        .extracting(result -> result.substring(0, result.indexOf(' ')))
        .containsExactly("ok,cat", "ok,word=error", "ok,word=" + DROPPED);
  }

  @Test
  void keysAndUserMetadataAreCarriedOver() {
    var stream = serve("words");
    ByteString user = field(3, field(1, "group").concat(field(2, field(1, field(1, "k")))));
    ByteString envelope =
        field(1, "a").concat(field(1, "b")).concat(field(6, field(1, "previous").concat(user)));
    for (String text : List.of("x y", "bad")) {
      stream.sendRequest(text, envelope.concat(field(2, text)));
      assertThat(stream.next().results())
          .isNotEmpty()
          .allSatisfy(
              result -> {
                assertThat(result.keys()).containsExactly("a", "b");
                assertThat(result.metadata()).isEqualTo(user);
              });
    }
  }

  @Test
  void aBadMessageIsTaggedAndTheStreamGoesOn() {
    var words = serve("lazy_words");
    assertThat(words.ask("a bad"))
        .containsExactly(
            "error {'error':'a bad word','fault':'bad_input','function':'lazy_words',"
                + "'payload':'YSBiYWQ='}");
    assertThat(words.ask("bug").get(0)).startsWith("error").contains("a bug");
    assertThat(words.ask("a")).containsExactly("ok {'position':0,'word':'a'}");

    var scaled = serve("scaled");
    assertThat(scaled.ask("").get(0)).contains("is empty");
    assertThat(scaled.ask("{'value'").get(0)).contains("not valid JSON");
    assertThat(scaled.ask("[1]").get(0)).contains("must be a JSON object");
    assertThat(scaled.ask("{}").get(0)).contains("value is missing");
    assertThat(scaled.ask("{'value': 'x'}").get(0)).contains("a whole number");
    assertThat(scaled.ask("{'value': 1, 'value': 2}").get(0)).contains("occurs twice");
    assertThat(scaled.ask("{'a':" + "[".repeat(9999)).get(0)).contains("over a limit");
    assertThat(serve("try_words").ask("bad")).containsExactly(DROPPED);
  }

  @Test
  void catEchoesTwentyMegabytes() {
    byte[] bytes = new byte[20_000_000];
    new Random(1).nextBytes(bytes);
    var cat = serve("cat");
    cat.sendRequest("1", field(2, ByteString.copyFrom(bytes)));
    assertThat(cat.next().results().get(0).value().equals(ByteString.copyFrom(bytes))).isTrue();
    assertThat(cat.ask("")).containsExactly("ok");
  }

  @Test
  void noResponseIsLargerThanNumaflowAccepts() {
    assertThat(serve("endless").ask("{'size': 1000000}"))
        .singleElement()
        .asString()
        .contains("over Numaflow's limit of 64 MiB");

    environment.put("INFERGATE_LIMITS_MESSAGE_MIB", "1");
    var cat = serve("cat");
    cat.sendRequest("1", field(2, ByteString.copyFrom(new byte[50 << 20])));
    MapClient.Result result = cat.next().results().get(0);
    assertThat(result.tags()).containsExactly("error");
    assertThat(result.value().size()).isEqualTo(50 << 20);
    assertThat(result.metadata().toStringUtf8()).contains("infergate", "limits.message_mib");
  }

  @Test
  void wrongSettingsStopStartUp() {
    assertThatThrownBy(() -> serve("")).hasMessageContaining("name a function");
    assertThatThrownBy(() -> serve("nothing")).hasMessageContaining("no function named");
    assertThatThrownBy(() -> serve("words", "filter=true")).hasMessageContaining("BOOLEAN");
    assertThatThrownBy(() -> serve("words", "tag=x")).hasMessageContaining("position, word");
    assertThatThrownBy(() -> serve("scaled", "args.x=1")).hasMessageContaining("no argument 'x'");
    assertThatThrownBy(() -> serve("scaled", "args.times=x")).hasMessageContaining("whole number");
    assertThat(folder).isEmptyDirectory();
  }
}
