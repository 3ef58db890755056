"""What an operator relies on: metrics, health, TLS and an orderly end."""

import re
import struct
import subprocess
import time
import urllib.request
import zlib
from concurrent.futures import ThreadPoolExecutor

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


def test_sigterm_lets_a_call_finish_and_exits_with_zero(config):
    command = [ROOT / "infergate", "serve", "--port", "0", "--config", config]
    with subprocess.Popen(command, cwd=ROOT, env=ENVIRONMENT | NO_MODELS, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(found[1] for line in server.stderr if (found := re.search(r"listening on (\S+)", line)))
            with ThreadPoolExecutor() as pool:
                call = pool.submit(exchange, address, "sleep_seconds", [3])
                while not (call.done() or metric(address, "infergate_function_calls_total", function="sleep_seconds")):
                    time.sleep(0.05)
                server.terminate()
                assert call.result() == [3]
            assert server.wait() == 0
        finally:
            server.kill()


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
