"""`infergate numaflow`, called through pynumaflow's own stubs and messages."""

import base64
import json
import os
import queue
import re
import socket
import subprocess
import tempfile
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import grpc
import pytest
import yaml
from google.protobuf.empty_pb2 import Empty
from harness import ENVIRONMENT, PHOTOS, ROOT, close_to
from pynumaflow import _constants as numaflow
from pynumaflow.info.types import EOF
from pynumaflow.proto.mapper import map_pb2, map_pb2_grpc

SOCKETS = {
    "unary": numaflow.MAP_SOCK_PATH,
    "stream": numaflow.MAP_STREAM_SOCK_PATH,
    "batch": numaflow.BATCH_MAP_SOCK_PATH,
}
END_OF_BATCH = map_pb2.MapRequest(status={"eot": True})
MANIFESTS = {file.stem: yaml.safe_load(file.read_text()) for file in (ROOT / "config/numaflow").glob("*.yaml")}
every_mode = pytest.mark.parametrize("mode", SOCKETS)


class Vertex:
    """A running gateway as Numaflow finds it: by the info file, and then the socket of the mode named there."""

    def __init__(self, process, folder):
        self.process, self.log = process, folder / "log"
        info = folder / Path(numaflow.MAP_SERVER_INFO_FILE_PATH).name
        deadline = time.monotonic() + 900  # The first start downloads the models.
        while not info.exists():
            assert process.poll() is None and time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.05)
        assert info.read_text().endswith(EOF)
        self.mode = json.loads(info.read_text().removesuffix(EOF))["metadata"]["MAP_MODE"].removesuffix("-map")
        limits = [(f"grpc.max_{way}_message_length", 64 << 20) for way in ("send", "receive")]
        self.channel = grpc.insecure_channel(f"unix://{folder / Path(SOCKETS[self.mode]).name}", limits)
        self.stub = map_pb2_grpc.MapStub(self.channel)

    def is_ready(self):
        return self.stub.IsReady(Empty(), timeout=120).ready

    def send(self, values, **fields):
        """Opens a stream and sends the values, with their positions as ids. The stream stays open."""
        requests = queue.SimpleQueue()
        responses = self.stub.MapFn(iter(requests.get, None), timeout=120)
        requests.put(map_pb2.MapRequest(handshake={"sot": True}))
        assert next(responses).handshake.sot
        for n, value in enumerate(values):
            requests.put(map_pb2.MapRequest(id=str(n), request={"value": value, **fields}))
        if self.mode == "batch":
            requests.put(END_OF_BATCH)
        return responses

    def collect(self, responses, count):
        """Each message's results, holding the gateway to its mode's contract."""
        results, unanswered = [[] for _ in range(count)], set(map(str, range(count)))
        while unanswered:
            response = next(responses)
            assert response.id in unanswered
            assert not response.status.eot or (self.mode == "stream" and not response.results)
            results[int(response.id)] += response.results
            if response.status.eot or self.mode != "stream":
                unanswered.remove(response.id)
        if self.mode == "batch":
            assert next(responses) == map_pb2.MapResponse(status={"eot": True})
        return results

    def ask(self, values, **fields):
        return self.collect(self.send(values, **fields), len(values))


@contextmanager
def vertex(*arguments, **environment):
    # Not pytest's folder, whose path can be too long for a socket.
    with tempfile.TemporaryDirectory() as folder, open(Path(folder, "log"), "w") as log:
        environment = ENVIRONMENT | {"INFERGATE_NUMAFLOW_DIR": folder} | environment
        process = subprocess.Popen([ROOT / "infergate", *arguments], env=environment, stdout=log, stderr=log)
        try:
            running = Vertex(process, Path(folder))
            with running.channel:
                yield running
        finally:
            process.terminate()
            process.wait()


def container(manifest, **overrides):
    """Starts the gateway with a manifest's arguments and environment, and one of Numaflow's own variables."""
    [spec] = [each["udf"]["container"] for each in MANIFESTS[manifest]["spec"]["vertices"] if "udf" in each]
    environment = {variable["name"]: variable["value"] for variable in spec.get("env", [])}
    return vertex(*spec.get("args", []), NUMAFLOW_UD_CONTAINER_TYPE="udf", **environment | overrides)


def tags(results):
    return [tag for result in results for tag in result.tags]


@every_mode
def test_cat(mode):
    with vertex("numaflow", "cat", "--mode", mode) as cat:
        assert cat.mode == mode
        user = {"trace": {"key_value": {"id": b"\xff"}}}
        values = [b"%d" % n for n in range(500)] + [os.urandom(20_000_000) for _ in range(5)]
        answers = cat.ask(values, keys=["a", "b"], metadata={"previous_vertex": "in", "user_metadata": user})
        for value, [result] in zip(values, answers, strict=True):
            sent_on = {"keys": ["a", "b"], "tags": ["ok"], "metadata": {"user_metadata": user}}
            same = result == map_pb2.MapResponse.Result(value=value, **sent_on)
            assert same  # Apart, so that pytest does not print 20 MB.


@every_mode
def test_a_bad_message_among_good_ones(mode):
    values = [json.dumps({"a": n, "b": 1}).encode() for n in range(500)]
    values[250] = b'{"a": "secret"}'
    with vertex("numaflow", "plus_int", "--mode", mode) as plus:
        answers = plus.ask(values)
        assert "secret" not in plus.log.read_text()
    [bad] = answers.pop(250)
    report = json.loads(bad.value)
    assert (bad.tags, base64.b64decode(report["payload"])) == (["error"], values[250])
    assert "argument b is missing" in report["error"]
    assert [json.loads(good.value) for [good] in answers] == [{"plus_int": n + 1} for n in range(500) if n != 250]


def test_a_dead_link_is_tagged_in_the_end_and_holds_up_no_other_message(tmp_path):
    with socket.socket() as closed:  # Bound but not listening, so connections are refused.
        closed.bind(("127.0.0.1", 0))
        site = f"http://127.0.0.1:{closed.getsockname()[1]}"
        config = tmp_path / "infergate.yaml"
        config.write_text(f"images: {{allow: ['{site}', '{PHOTOS[0].parent}']}}")
        with vertex("numaflow", "image_embedding_url", "--mode", "batch", "--config", config) as embed:
            dead, good = embed.ask([f"{site}/a.jpg".encode(), bytes(PHOTOS[0])])
    assert (tags(dead), tags(good)) == (["error"], ["ok"])
    assert json.loads(dead[0].value)["fault"] == "unreachable"


def test_a_client_that_stops_reading_is_held_back_and_loses_nothing():
    with vertex("numaflow", "cat", "--metrics-port", "0", JAVA_OPTS="-Xmx256m") as cat:
        responses = cat.send([bytes(1_000_000)] * 500)
        await_outcome(cat, "ok")
        time.sleep(3)
        assert cat.is_ready()
        assert outcomes(cat, "ok") < 150
        assert all(len(result.value) == 1_000_000 for [result] in cat.collect(responses, 500))


@every_mode
def test_sigterm_and_reconnects_lose_no_message(config, mode):
    with vertex("numaflow", "sleep_seconds", "--mode", mode, "--config", config, "--metrics-port", "0") as sleep:
        sleep.send([b'{"seconds": 0}']).cancel()
        # The last is refused without a wait, which shows that all have been read.
        responses = sleep.send([b'{"seconds": 1}'] * 12 + [b"junk"])
        with ThreadPoolExecutor() as background:
            answers = background.submit(sleep.collect, responses, 13)
            await_outcome(sleep, "error")
            assert sleep.is_ready()
            sleep.process.terminate()
            assert [tags(results) for results in answers.result()] == [["ok"]] * 12 + [["error"]]
        with pytest.raises(grpc.RpcError, match="shutting down"):
            next(responses)
        assert sleep.process.wait(300) == 0


def metrics(running):
    address = re.search(r"metrics on (\S+)", running.log.read_text())[1]
    return urllib.request.urlopen(f"http://{address}/metrics").read().decode()


def outcomes(running, outcome):
    return int(re.search(rf'_count\{{.*outcome="{outcome}".*\}} (\d+)', metrics(running))[1])


def await_outcome(running, outcome):
    deadline = time.monotonic() + 120
    while not outcomes(running, outcome):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_numaflows_variables_reach_functions_logs_and_metrics(config):
    names = {"NAMESPACE": "ns", "PIPELINE_NAME": "photos", "VERTEX_NAME": "v", "POD": "photos-v-0", "REPLICA": "0"}
    variables = {f"NUMAFLOW_{name}": value for name, value in names.items()}
    with vertex("numaflow", "numaflow_variable", "--config", config, "--metrics-port", "0", **variables) as running:
        answers = running.ask([name.encode() for name in names])
        assert [json.loads(result.value)["numaflow_variable"] for [result] in answers] == list(names.values())
        assert 'namespace="ns",outcome="ok",pipeline="photos",pod="photos-v-0",replica="0",vertex="v"} 5' in metrics(
            running
        )
        label = re.escape("[namespace=ns pipeline=photos vertex=v pod=photos-v-0 replica=0]")
        assert re.search(rf"^{label} .* INFO metrics on", running.log.read_text(), re.MULTILINE)


@pytest.mark.parametrize("name", ["unary", "stream", "batch-gpu"])
def test_a_manifest_routes_ok_and_error_apart(name):
    routes = {
        tag: edge["to"]
        for edge in MANIFESTS[name]["spec"]["edges"]
        for tag in edge.get("conditions", {}).get("tags", {}).get("values", [])
    }
    assert routes["ok"] != routes["error"]


def test_the_unary_manifest_filters_photos():
    photos = [photo.read_bytes() for photo in PHOTOS]
    with container("unary") as running:
        answers = running.ask([*photos, photos[0][:9000]])
    assert tags(answers.pop()) == ["error"]
    for file, photo, [result] in zip(PHOTOS, photos, answers, strict=True):
        assert (result.tags, result.value) == ((["ok"], photo) if file.stem == "cat" else ([numaflow.DROP], b""))


def test_the_stream_manifest_gives_the_rows_that_sql_does(expected):
    messages = [
        {"img_id": n, "image": base64.b64encode(file.read_bytes()).decode()} for n, file in enumerate(PHOTOS, 1)
    ]
    with container("stream") as running:
        assert running.mode == "stream"
        answers = running.ask([json.dumps(message).encode() for message in messages])
    assert [numaflow.DROP] in map(tags, answers)
    rows = [result for results in answers for result in results if result.tags != [numaflow.DROP]]
    assert [json.loads(row.value) for row in rows] == close_to(expected["objects"])
    assert [row.tags for row in rows] == [["ok", row["object_name"]] for row in expected["objects"]]


def test_the_batch_manifest_gives_the_embeddings_that_sql_does(expected):
    with container("batch-gpu", INFERGATE_DEVICE="cpu") as running:
        assert running.mode == "batch"
        answers = running.ask([photo.read_bytes() for photo in PHOTOS])
    embeddings = [json.loads(result.value)["image_embedding"] for [result] in answers]
    assert embeddings == close_to([row["embedding"] for row in expected["images"]])
