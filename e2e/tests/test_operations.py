"""What an operator relies on: metrics, health, logs, TLS and an orderly end."""

import json
import re
import struct
import subprocess
import time
import urllib.error
import urllib.request
import zlib
from contextlib import contextmanager, suppress

import grpc
import pyarrow as pa
import pytest
from harness import ENVIRONMENT, PHOTOS, ROOT, serving, sql
from prometheus_client.parser import text_string_to_metric_families
from pyarrow import flight
from test_python_clients import exchange

NO_MODELS = {"INFERGATE_MODELS_DETECTOR_PRELOAD": "false", "INFERGATE_MODELS_MATCHER_PRELOAD": "false"}


def metric(address, name, **labels):
    families = text_string_to_metric_families(urllib.request.urlopen(f"http://{address}/metrics").read().decode())
    return sum(s.value for family in families for s in family.samples if (s.name, s.labels) == (name, labels))


def test_metrics(address):
    function, model = {"function": "try_image_embedding"}, {"model": "matcher"}
    counters = [(f"infergate_function_{name}_total", function) for name in ("calls", "rows", "failed_rows")]
    counters += [(f"infergate_model_{name}_total", model) for name in ("inputs", "cache_hits")]
    counters += [("infergate_model_queue_wait_seconds_count", model)]
    before = [metric(address, name, **labels) for name, labels in counters]
    new = PHOTOS[0].read_bytes() + b"metrics"
    exchange(address, "try_image_embedding", [new, b"junk", new])
    after = [metric(address, name, **labels) for name, labels in counters]
    assert [now - then for now, then in zip(after, before, strict=True)] == [1, 3, 1, 1, 1, 1]
    assert metric(address, "infergate_model_queue_wait_seconds_sum", **model) > 0


def test_grpc_health(address):
    with grpc.insecure_channel(address) as channel:
        assert channel.unary_unary("/grpc.health.v1.Health/Check")(b"") == b"\x08\x01"  # status: SERVING


def test_tls(tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    files = {"INFERGATE_TLS_CERTIFICATE": str(certificate), "INFERGATE_TLS_KEY": str(key)}
    with serving([ROOT / "infergate", "serve"], tmp_path / "log", **files, **NO_MODELS) as secured:
        with flight.connect(f"grpc+tls://{secured}", tls_root_certs=certificate.read_bytes()) as client:
            assert client.get_flight_info(flight.FlightDescriptor.for_path("plus_int")).schema.names[:2] == ["a", "b"]
        with pytest.raises(pa.ArrowException):
            exchange(secured, "plus_int", [1], [2])


def status(url):
    try:
        return urllib.request.urlopen(url).status
    except urllib.error.HTTPError as refusal:
        return refusal.code


@contextmanager
def stoppable(*options, **environment):
    """A ready server's process and address."""
    command = [ROOT / "infergate", "serve", "--port", "0", *options]
    environment = ENVIRONMENT | NO_MODELS | environment
    with subprocess.Popen(command, cwd=ROOT, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(found[1] for line in server.stderr if (found := re.search(r"listening on (\S+)", line)))
            assert any("INFO ready" in line for line in server.stderr)
            yield server, address
        finally:
            server.kill()


def await_unready(address):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        with suppress(OSError):  # A connection that is open as the server turns away is closed.
            if status(f"http://{address}/health/ready") == 503:
                return
        time.sleep(0.05)
    pytest.fail("readiness never went false")


def test_sigterm_turns_readiness_off_lets_a_call_finish_and_exits_with_zero():
    rows = pa.record_batch({"a": [1], "b": [2]})
    with (
        stoppable(INFERGATE_SHUTDOWN_GRACE_SECONDS="600") as (server, address),
        flight.connect(f"grpc://{address}") as client,
    ):
        writer, reader = client.do_exchange(flight.FlightDescriptor.for_path("plus_int"))
        writer.begin(rows.schema)
        writer.write_batch(rows)
        assert reader.read_chunk().data.column(0).to_pylist() == [3]

        server.terminate()
        await_unready(address)
        writer.write_batch(rows)
        writer.done_writing()
        assert reader.read_all().column(0).to_pylist() == [3]
        assert server.wait(timeout=300) == 0


def test_new_calls_are_served_while_load_balancers_take_note():
    times = {"INFERGATE_SHUTDOWN_NOTICE_SECONDS": "600", "INFERGATE_SHUTDOWN_GRACE_SECONDS": "600"}
    with stoppable(**times) as (server, address):
        server.terminate()
        await_unready(address)
        assert status(f"http://{address}/health/live") == 200
        with grpc.insecure_channel(address) as channel:
            assert channel.unary_unary("/grpc.health.v1.Health/Check")(b"") == b"\x08\x02"  # status: NOT_SERVING
        assert exchange(address, "plus_int", [1], [2]) == [3]


def test_a_first_video_and_a_first_model_work_after_sigterm(tmp_path):
    subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "testsrc2=d=2", tmp_path / "a.mp4"], check=True)
    (tmp_path / "infergate.yaml").write_text(
        f"images: {{allow: ['{tmp_path}']}}\nshutdown: {{notice_seconds: 600, grace_seconds: 600}}"
    )
    with stoppable("--config", tmp_path / "infergate.yaml") as (server, address):
        server.terminate()
        await_unready(address)
        assert len(exchange(address, "video_frames", [f"{tmp_path}/a.mp4"])[0]) == 2
        assert len(exchange(address, "sentence_embedding", ["a cat"])[0]) == 384


def test_json_logs_name_the_query_and_nothing_shows_a_secret(config, tmp_path):
    token, secret, log = "t0ken-canary", "s3cret-canary", tmp_path / "log"
    settings = {"INFERGATE_LOG_FORMAT": "json", "INFERGATE_AUTH_TOKEN": token, "INFERGATE_TYPO": secret}
    settings |= {"INFERGATE_IMAGES_S3_ACCESS_KEY": secret, "INFERGATE_IMAGES_S3_SECRET_KEY": secret}
    with serving([ROOT / "infergate", "serve", "--config", config], log, **settings, **NO_MODELS) as address:

        def over_flight(name, *row, bearer=token):
            headers = {"authorization": f"Bearer {bearer}", "x-databend-query-id": f"q-{name}"}
            headers["databend-stage-mapping"] = json.dumps({"secret_access_key": secret})
            try:
                return str(exchange(address, name, *[[value] for value in row], headers=headers))
            except pa.ArrowException as failure:
                return str(failure)

        def over_http(path, body=None, bearer=token):
            request = urllib.request.Request(f"http://{address}{path}", body, {"authorization": f"Bearer {bearer}"})
            try:
                response = urllib.request.urlopen(request)
            except urllib.error.HTTPError as refusal:
                response = refusal
            return f"{response.headers['x-query-id']} {response.read().decode()}"

        signed = f"http://{address}/photo.jpg?X-Amz-Signature={secret}"
        shown = {
            "auth.token": over_flight("plus_int", 1, 2, bearer=secret),
            "Bearer TOKEN": over_http("/v1/functions", bearer=secret),
            "cannot read the location": over_flight("image_info_url", signed),
            "must be INT": over_flight("plus_int", secret, secret),
            "failed on row 1": over_flight("echo_json", "{" + secret),
            "'error'": over_flight("image_info", secret.encode()),
            "[None]": over_flight("try_parse_number", secret),
            "not valid JSON": over_http("/v1/functions/plus_int", f'{{"rows": [[{secret}]]}}'.encode()),
            "argument value": over_http("/v1/functions/echo_date", json.dumps({"rows": [[secret]]}).encode()),
            "none in the query": over_http(f"/v1/functions/plus_int?a={secret}", b"{}"),
            "not_found": over_http(f"/{secret}?token={token}"),
        }
        # A function's own exception goes to the caller who sent the row, and nowhere else.
        assert secret in over_flight("parse_number", secret)
        http_query = over_http("/v1/functions/parse_number", json.dumps({"rows": [[secret]]}).encode()).split()[0]
        assert over_flight("print_line", "noise") == "[5]"
        shown['function="parse_number"'] = over_http("/metrics")

    shown["INFERGATE_TYPO matches no key"] = log.read_text()
    for sign, text in shown.items():
        assert sign in text
        assert "canary" not in text
    records = [json.loads(line) for line in log.read_text().splitlines()]
    by_query = {record.get("query"): f"{record['level']} {record['message']}" for record in records}
    for query in ("q-parse_number", http_query):
        assert by_query[query].startswith("ERROR parse_number failed on row 1: java.lang.NumberFormatException")
        assert "EchoFunctions.parseNumber" in by_query[query]
    assert by_query["q-try_parse_number"].startswith("WARN try_parse_number skipped row 1")
    assert "noise" in [record["message"] for record in records]


def test_what_a_function_prints_stays_out_of_the_results(config):
    assert sql("SELECT print_line('noise') AS n", "--config", config) == [[{"n": 5}]]


def test_a_broken_model_leaves_the_other_functions_listed_and_working(tmp_path):
    broken = NO_MODELS | {"INFERGATE_MODELS_MATCHER_SOURCE": str(tmp_path)}
    with serving([ROOT / "infergate", "serve"], tmp_path / "log", **broken) as degraded:
        with pytest.raises(pa.ArrowException, match=r"model 'matcher' .* is unavailable: .*config\.json"):
            exchange(degraded, "text_embedding", ["a cat"])
        with flight.connect(f"grpc://{degraded}") as client:
            assert b"plus_int" in [info.descriptor.path[0] for info in client.list_flights()]
        assert exchange(degraded, "plus_int", [1], [2]) == [3]


def test_no_image_within_the_limits_exhausts_a_small_heap(tmp_path):
    def png(name, side, extra=b""):
        header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
        pixels = chunk(b"IDAT", zlib.compress(bytes(side * (side + 1))))
        (tmp_path / name).write_bytes(b"\x89PNG\r\n\x1a\n" + header + extra + pixels + chunk(b"IEND", b""))

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    png("large.png", 8000)
    png("wordy.png", 8, chunk(b"zTXt", b"Comment\0\0" + zlib.compress(bytes(400 << 20))))
    [[large, wordy]] = sql(f"SELECT image_info(file) FROM glob('{tmp_path}/*') ORDER BY file", JAVA_OPTS="-Xmx256m")
    assert "raise -Xmx" in large["error"]
    assert (wordy["width"], wordy["error"]) == (8, None)


def test_a_huge_text_is_read_only_as_far_as_the_model_looks():
    [[row]] = sql("""SELECT list_distance(sentence_embedding(repeat('a b ', 25000000)),
                                         sentence_embedding(repeat('a b ', 1000))) AS distance,
                            (SELECT count(*) FROM try_entities(repeat('Paris ', 200000))) AS names""")
    assert row == {"distance": pytest.approx(0, abs=1e-4), "names": 0}
