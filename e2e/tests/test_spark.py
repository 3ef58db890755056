"""The Spark example, on real Spark in local mode."""

import os
import select
import signal
import socket
import socketserver
import sys
import threading
from contextlib import contextmanager, suppress

import pytest
from detect_objects import detect_objects
from gateways import Gateways
from harness import PHOTOS, ROOT, close_to, serving
from pyspark.errors import PythonException
from pyspark.sql import SparkSession
from pyspark.sql import functions as f

TOKEN = "spark"


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    settings = {
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        # The default of 15 s for a Python worker to start is short on a busy machine.
        "spark.python.authenticate.socketTimeout": "300s",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "localhost")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        # This master tries a task once, so Spark's own retries can hide nothing.
        with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:
            session.sparkContext.addPyFile(str(ROOT / "examples/spark/gateways.py"))
            yield session


@contextmanager
def replica(config, folder):
    """A gateway that loads no model: its address, and its process id."""
    folder.mkdir()
    command = ["sh", "-c", 'echo $$ >"$0"; exec "$@"', folder / "pid", ROOT / "infergate", "serve", "--config", config]
    lazy = {f"INFERGATE_MODELS_{model}_PRELOAD": "false" for model in ("DETECTOR", "MATCHER")}
    with serving(command, folder / "log", INFERGATE_AUTH_TOKEN=TOKEN, **lazy) as address:
        yield address, int((folder / "pid").read_text())


class Tripwire(socketserver.ThreadingTCPServer):
    """Relays connections to a gateway, and kills it in the middle of an answer, once it has sent so many bytes."""

    daemon_threads = True

    def __init__(self, address, pid, allowance):
        super().__init__(("127.0.0.1", 0), None)
        self.port, self.pid, self.allowance = int(address.rpartition(":")[2]), pid, allowance

    def finish_request(self, client, _):
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", self.port)) as gateway:
            while self.allowance > 0:
                [source, *_], _, _ = select.select([client, gateway], [], [])
                if not (data := source.recv(65536)):
                    return
                if source is client:
                    gateway.sendall(data)
                    continue
                self.allowance -= len(data)
                if self.allowance > 0:
                    client.sendall(data)
                else:
                    os.kill(self.pid, signal.SIGKILL)


def test_every_row_comes_once_when_a_replica_is_killed(spark, config, tmp_path):
    rows = 40_000
    spark.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", 5_000)
    # NULL, or up to four words that name their row.
    words = "transform(array_repeat(id, int(id % 5)), (n, i) -> n || 'x' || i)"
    texts = spark.range(rows, numPartitions=4).selectExpr("id", f"if(id % 7 = 0, NULL, array_join({words}, ' ')) text")
    with (
        replica(config, tmp_path / "doomed") as doomed,
        replica(config, tmp_path / "survivor") as (survivor, _),
        Tripwire(*doomed, allowance=300_000) as tripwire,
    ):
        threading.Thread(target=tripwire.serve_forever, daemon=True).start()
        gateways = Gateways([f"grpc://127.0.0.1:{tripwire.server_address[1]}", f"grpc://{survivor}"], TOKEN)
        answers = texts.select(
            "id", gateways.call("plus_int", "id", f.lit(1)), f.explode_outer(gateways.call("words", "text"))
        ).collect()
        tripwire.shutdown()

    assert tripwire.allowance <= 0, "the replica was killed"
    found = {n: [f"{n}x{i}" for i in range(n % 5 if n % 7 else 0)] for n in range(rows)}
    expected = [(n, n + 1, word and (word, len(word))) for n in range(rows) for word in found[n] or [None]]
    assert answers == expected


def test_a_bad_row_fails_the_job_with_its_cause(spark, address):
    emails = spark.sql("SELECT 'no at sign' AS email")
    with pytest.raises(PythonException, match="an email address needs an @"):
        emails.select(Gateways([f"grpc://{address}"]).call("split_email", "email")).collect()


def test_it_gives_up_when_no_replica_answers():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(ConnectionError, match="no replica answers"):
            Gateways([f"grpc://127.0.0.1:{deaf.getsockname()[1]}"], patience_seconds=0).call("plus_int", "a", "b")


def test_the_job_gives_the_rows_that_sql_does(spark, address, expected, tmp_path):
    output = str(tmp_path / "objects")
    detect_objects(spark, Gateways([f"grpc://{address}"]), str(PHOTOS[0].parent), output)
    rows = [row.asDict() for row in spark.read.parquet(output).orderBy("path", f.desc("confidence_score")).collect()]
    for row in rows:
        row["img_id"] = [photo.name for photo in PHOTOS].index(row.pop("path").rpartition("/")[2]) + 1
    assert rows == close_to(expected["objects"])
