"""RisingWave's client crate calls the gateway."""

import datetime as dt
import hashlib
import re
import subprocess

import pyarrow as pa
import pytest
from harness import PHOTOS, ROOT, close_to, infergate

IMAGES = pa.array([photo.read_bytes() for photo in PHOTOS])


def client(*arguments):
    program = ROOT / "e2e/target/cargo/debug/risingwave-client"
    done = subprocess.run([program, *arguments], capture_output=True, encoding="utf-8")
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stdout


@pytest.fixture
def call(address, tmp_path):
    """Sends one chunk. A scalar function gives its values, and a table function (row, value) pairs."""

    def call_function(kind, name, *columns):
        chunk = pa.record_batch(list(columns), names=[f"c{n}" for n in range(len(columns))])
        with pa.ipc.new_stream(tmp_path / "in", chunk.schema) as file:
            file.write_batch(chunk)
        client(address, kind, f"risingwave/{name}", tmp_path / "in", tmp_path / "out")
        results = [column.to_pylist() for column in pa.ipc.open_stream(tmp_path / "out").read_all()]
        return results[0] if kind == "scalar" else list(zip(*results, strict=True))

    return call_function


def arrow_type(sql):
    """What RisingWave makes of a type in its DDL, as the crate prints it once names are taken out."""
    for pattern, replacement in (
        (r'"\w+" ', ""),
        (r"DOUBLE PRECISION", "Float64"),
        (r"\b(VARCHAR|JSONB|DECIMAL)\b", "Utf8"),
        (r"\bTIMESTAMPTZ\b", 'Timestamp{µs; "+00:00"}'),
        (r"\bTIMESTAMP\b", "Timestamp{µs}"),
        (r"\bTIME\b", "Time64{µs}"),
        (r"STRUCT<", "Struct("),
        (r" >", ")"),
    ):
        sql = re.sub(pattern, replacement, sql)
    names = {"BOOLEAN": "Boolean", "SMALLINT": "Int16", "INT": "Int32", "BIGINT": "Int64", "REAL": "Float32"}
    names |= {"BYTEA": "Binary", "DATE": "Date32", "MAP": "Map"}
    return re.sub(r"\b[A-Z]+\b", lambda word: names[word[0]], sql)


def test_every_statement_declares_the_types_that_the_gateway_does(address, config):
    ddl = infergate("ddl", "risingwave", "--config", config, "--address", address)
    statements = re.findall(r'"\((.*)\)\n  RETURNS (.*)\n  AS \'(.*)\' USING LINK \'(.*)\'(\n.*retry.*)?;', ddl)
    assert len(statements) == ddl.count("CREATE FUNCTION") > 70
    for arguments, result, handler, link, retries in statements:
        table = re.fullmatch(r"TABLE \((.*)\)", result)
        if table:
            result = "INT, " + (table[1] if table[1].startswith('"value"') else f"STRUCT<{table[1]} >")
        assert link == f"http://{address}"
        assert bool(retries) != bool(table)
        described = client(address, "describe", handler).strip().removeprefix(handler)
        assert leaves(described) == leaves(arrow_type(f"({arguments}) -> {result}")), handler


def leaves(signature):
    """A signature's types in order, without the names, nullability and list notation in which the two differ."""
    signature = re.sub(r'"\w+": |, field: \'\w+\'|, metadata: \{.*?\}|non-null |, unsorted', "", signature)
    words = re.findall(r"[A-Z]\w+|->|\[\]|\+00:00", signature.replace("Map(Struct", "Map"))
    return [word for word in words if word not in ("List", "[]")], words.count("List") + words.count("[]")


def test_detection_equals_sql(call, expected):
    for name in ("objects_inference", "try_objects_inference"):
        assert [{"img_id": row + 1} | found for row, found in call("table", name, IMAGES)] == close_to(
            expected["objects"]
        )
    assert len(call("table", "objects_inference/2", IMAGES, pa.array([0.3] * len(IMAGES)))) == len(expected["faint"])


def test_scalar_built_ins_equal_sql(call, expected):
    captions = pa.array([row["text"] for row in expected["texts"]])
    pairs = expected["pairs"]
    images, texts = IMAGES.take([p["img_id"] - 1 for p in pairs]), captions.take([p["text_id"] - 1 for p in pairs])
    assert call("scalar", "match_score", images, texts) == close_to([pair["score"] for pair in pairs])
    assert call("scalar", "is_match/3", images, texts, pa.array([0.5] * len(pairs))) == [p["sure"] for p in pairs]
    matched = [pair for pair, match in zip(pairs, call("scalar", "is_match", images, texts), strict=True) if match]
    assert [{"img_id": pair["img_id"], "text_id": pair["text_id"]} for pair in matched] == expected["matches"]
    assert call("scalar", "text_embedding", captions) == close_to([row["embedding"] for row in expected["texts"]])
    columns = (call("scalar", name, IMAGES) for name in ("image_embedding", "draw_objects", "image_info"))
    assert [
        {"embedding": embedding, "drawn": hashlib.md5(drawn.hex().encode()).hexdigest()} | info
        for embedding, drawn, info in zip(*columns, strict=True)
    ] == close_to(expected["images"])
    assert call("scalar", "plus_int", pa.array([1, None], pa.int32()), pa.array([2, 2], pa.int32())) == [3, None]


def test_row_indices_count_across_the_batches_of_a_large_chunk(call):
    counts = [2, 0, 1, 3, 0, 0, 1, 2]
    chunk = pa.array([bytes([count]) * (1_500_000 + row) for row, count in enumerate(counts)])
    assert call("table", "pieces", chunk) == [
        (row, {"position": position, "size": 1_500_000 + row, "first": count})
        for row, count in enumerate(counts)
        for position in range(count)
    ]


def test_no_output_sends_no_batch(call):
    assert call("table", "unless_empty", pa.array(["", None])) == []
    assert call("table", "unless_empty", pa.array(["", "x"])) == [(1, {"only": "x"})]
    assert call("table", "each_text", pa.array([[], ["a", None]])) == [(1, "a"), (1, None)]


def test_a_call_may_take_longer_than_the_five_seconds_allowed_for_headers(call):
    assert call("scalar", "sleep_seconds", pa.array([6], pa.int32())) == [6]


def test_a_bad_row_uses_the_error_column(call):
    images = pa.array([IMAGES[1].as_py(), b"junk", IMAGES[2].as_py()])
    with pytest.raises(
        RuntimeError, match=r'error column present: \[\(1, "image_embedding failed on row 2: [^"]*"\)\]'
    ):
        call("scalar", "image_embedding", images)
    assert [row is None for row in call("scalar", "try_image_embedding", images)] == [False, True, False]
    with pytest.raises(RuntimeError, match="objects_inference failed on row 2"):
        call("table", "objects_inference", images)
    assert {row for row, _ in call("table", "try_objects_inference", images)} == {0, 2}


POINT = pa.struct({"x": pa.int32(), "label": pa.string()})
NESTED = {
    "from": POINT,
    "order": pa.list_(POINT),
    "group": pa.map_(pa.string(), pa.list_(pa.float64())),
    "select": pa.string(),
    "table": pa.list_(pa.float32()),
}
ECHOES = {
    "boolean": (pa.bool_(), True),
    "tinyint": (pa.int16(), -128),
    "smallint": (pa.int16(), -32768),
    "int": (pa.int32(), -(2**31)),
    "bigint": (pa.int64(), -(2**63)),
    "float": (pa.float32(), 0.5),
    "double": (pa.float64(), 0.1),
    "varchar": (pa.string(), "naïve 猫 🐈" * 500_000),
    "binary": (pa.binary(), b""),
    "image": (pa.binary(), b"\xff\xd8"),
    "decimal": (pa.string(), "-12345678901234567890123456789.123456789"),
    "money": (pa.string(), "-0.01"),
    "date": (pa.date32(), dt.date(1969, 12, 31)),
    "time": (pa.time64("us"), dt.time.max),
    "timestamp": (pa.timestamp("us"), dt.datetime(1969, 12, 31, 23, 59, 59, 999999)),
    "instant": (pa.timestamp("us", "+00:00"), dt.datetime(2027, 1, 4, tzinfo=dt.UTC)),
    "json": (pa.string(), '{"猫": [1, null]}'),
    "ints": (pa.list_(pa.int32()), [1, -2]),
    "texts": (pa.list_(pa.string()), ["猫", None]),
    "map": (pa.map_(pa.string(), pa.int32()), [("猫", 1), ("none", None)]),
    "point": (POINT, {"x": 1, "label": None}),
    "nested": (
        pa.struct(NESTED),
        dict(zip(NESTED, [None, [{"x": 2, "label": "猫"}, None], [("k", [0.5, None])], "[1]", [1, 2]], strict=True)),
    ),
    "floats": (pa.list_(pa.float32()), []),
    "vector": (pa.list_(pa.float32()), [0.5, -1, 0]),
}


@pytest.mark.parametrize("name", ECHOES)
def test_every_type_round_trips(call, name):
    arrow, sent = ECHOES[name]
    assert call("scalar", f"echo_{name}", pa.array([None, sent], arrow)) == [None, sent]
