"""video_frames and best_matches give every client the rows that `infergate sql` gives."""

import base64
import hashlib
import json

import pyarrow as pa
import pytest
from harness import PHOTOS, close_to, sql
from test_http import fetch
from test_numaflow import vertex
from test_python_clients import exchange
from test_risingwave import call as risingwave  # noqa: F401
from test_video import CAT, COFFEE, ENCODERS, film


def as_json(value):
    return base64.b64encode(value).decode() if isinstance(value, bytes) else value


@pytest.fixture(params=["databend", "risingwave", "http", "numaflow"])
def rows_of(request, address, config):
    """Calls a function on one row of arguments."""

    def databend(name, **arguments):
        return exchange(address, f"{name}/{len(arguments)}", *([value] for value in arguments.values()))[0]

    def crate(name, **arguments):
        columns = (pa.array([value], pa.int32() if isinstance(value, int) else None) for value in arguments.values())
        return [row for _, row in request.getfixturevalue("risingwave")("table", f"{name}/{len(arguments)}", *columns)]

    def http(name, **arguments):
        body = json.dumps({"rows": [[as_json(value) for value in arguments.values()]]})
        return fetch(address, f"functions/{name}", body.encode())[1]["results"][0]

    def numaflow(name, **arguments):
        with vertex("numaflow", name, "--mode", "stream", "--json", "--config", config) as running:
            [results] = running.ask([json.dumps({key: as_json(value) for key, value in arguments.items()}).encode()])
        return [json.loads(result.value) for result in results]

    return {"databend": databend, "risingwave": crate, "http": http, "numaflow": numaflow}[request.param]


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    """A file, and its frames in `sql`."""
    file = tmp_path_factory.mktemp("video") / "clip.mp4"
    film(file, [(CAT, 1), (COFFEE, 1)], f"-vf fps=10 -t 2 {ENCODERS['h264.mp4']}")
    [frames] = sql(f"SELECT frame_index, seconds, md5(to_base64(frame)) AS frame FROM video_frames('{file}', 0.5)")
    assert [row["frame_index"] for row in frames] == [0, 5, 10, 15]
    return str(file), frames


def test_video_frames(rows_of, video):
    file, frames = video
    rows = rows_of("video_frames", location=file, every_seconds=0.5)
    assert [row | {"frame": hashlib.md5(as_json(row["frame"]).encode()).hexdigest()} for row in rows] == frames


def test_best_matches(rows_of, expected):
    rows = rows_of("best_matches", image=PHOTOS[1].read_bytes(), candidates="captions", top_k=2)
    assert rows == close_to(expected["best"][2:4])


def test_best_matches_in_sql_here_and_through_a_server(config, address, expected):
    query = """SELECT m.* FROM read_blob('samples/photos/*.jpg'), best_matches(content, 'captions', 2) m
               ORDER BY filename, score DESC"""
    for options in (["--config", config], ["--server", address]):
        assert sql(query, *options) == [close_to(expected["best"])]
