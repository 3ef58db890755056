"""A real Databend engine calls the gateway."""

import re
import shutil

import databend_sql
import pytest
from harness import ROOT, close_to, infergate, serving
from test_video import CAT, COFFEE, film

PAGE = (ROOT / "docs/databend.md").read_text()


@pytest.fixture(scope="module")
def run(tmp_path_factory, config, address):
    """Runs a script, and gives its last statement's rows. Every function is registered."""
    engine = databend_sql.start_engine(tmp_path_factory.mktemp("databend"))

    def run_script(script):
        for statement in databend_sql.statements(script):
            batches = engine.sql(statement).to_py_arrow()
        return [row for batch in batches for row in batch.to_pylist()]

    run_script(infergate("ddl", "databend", "--config", config, "--address", address))
    return run_script


@pytest.fixture(scope="module")
def page(run, tmp_path_factory):
    """Follows the docs' page from top to bottom, and gives each SQL block's rows under its heading."""
    data = tmp_path_factory.mktemp("data")
    shutil.copy(ROOT / "samples/captions.csv", data)
    infergate("sql", re.search(r'infergate sql "(.*?)"', PAGE, re.DOTALL)[1].replace("/data", str(data)))
    results = {}
    for section in PAGE.split("\n## "):
        blocks = re.findall(r"```sql\n(.*?)```", section, re.DOTALL)
        results[section.splitlines()[0]] = [run(block.replace("/data", str(data))) for block in blocks]
    return results


def value(run, expression):
    [[only]] = [row.values() for row in run(f"SELECT {expression}")]
    return only


def test_detection_drops_photos_without_objects(page, expected):
    objects, first_two = page["Detect objects"]
    assert objects == close_to(expected["objects"])
    assert sorted(row["img_id"] for row in first_two) == [1, 2]


def test_both_joins(page, expected):
    pairwise, embedding_first, distances = page["Join photos and texts"]
    assert pairwise == embedding_first == expected["matches"]
    assert distances == [{"by_default": 0.95456, "strict": 0.88978}]


def test_a_distance_selects_the_same_pairs_as_its_threshold(run, page, expected):
    rows = run("""
        WITH i AS (SELECT img_id, image_embedding(img) AS e FROM img_table),
             t AS (SELECT text_id, text_embedding(text) AS e FROM text_table)
        SELECT cosine_distance(i.e, t.e) AS distance FROM i CROSS JOIN t ORDER BY img_id, text_id""")
    for row, pair in zip(rows, expected["pairs"], strict=True):
        assert row["distance"] == pytest.approx(value(run, f"distance_for({pair['score']:e})"), abs=1e-4)


def test_backfill_resumes_and_keeps_every_photo(run, page, expected):
    backfill = re.findall(r"```sql\n(.*?)```", PAGE, re.DOTALL)[-1].replace("img_table", "grown")
    run("CREATE TABLE grown AS SELECT * FROM img_table; INSERT INTO grown VALUES (6, to_binary('junk')), (7, NULL)")
    run(backfill + backfill)
    rows = run("SELECT img_id, length(objects) AS objects, error IS NOT NULL AS failed FROM detections ORDER BY img_id")
    counts = [sum(found["img_id"] == photo for found in expected["objects"]) for photo in range(1, 8)]
    assert rows == [{"img_id": n, "objects": count, "failed": n == 6} for n, count in enumerate(counts, start=1)]


@pytest.mark.parametrize("twin", ["", "try_"])
def test_built_ins_equal_sql(run, page, expected, twin):
    pairs = run(f"""
        SELECT img_id, text_id, {twin}match_score(img, text) AS score,
               {twin}is_match_with_threshold(img, text, 0.5) AS sure
        FROM img_table CROSS JOIN text_table ORDER BY img_id, text_id""")
    assert pairs == close_to(expected["pairs"])
    images = run(f"""
        SELECT embedding, md5(to_hex(drawn)) AS drawn, i.1 AS format, i.2 AS width, i.3 AS height, i.4 AS error
        FROM (SELECT img_id, {twin}image_embedding(img) AS embedding, {twin}draw_objects(img) AS drawn,
                     {twin}image_info(img) AS i FROM img_table) ORDER BY img_id""")
    assert images == close_to(expected["images"])
    texts = run(f"SELECT text, {twin}text_embedding(text) AS embedding FROM text_table ORDER BY text_id")
    assert texts == close_to(expected["texts"])
    faint = value(run, f"sum(length({twin}objects_inference_with_threshold(img, 0.3))) FROM img_table")
    assert faint == len(expected["faint"])
    assert value(run, f"{twin}plus_int(40, 2)") == 42


def test_a_bad_row_is_named_after_all_the_retries(run, page):
    run("UNSET external_server_request_retry_times; UNSET external_server_request_batch_rows")
    run("CREATE TABLE mixed AS SELECT * FROM img_table WHERE img_id = 2 UNION ALL SELECT 9, to_binary('cat.jpg')")
    with pytest.raises(RuntimeError, match=r"match_score failed on row \d: .*file name"):
        run("SELECT match_score(img, 'a cat') FROM mixed")
    rows = run("SELECT try_match_score(img, 'a cat') IS NULL AS skipped FROM mixed ORDER BY img_id")
    assert [row["skipped"] for row in rows] == [False, True]


def test_best_matches_of_every_photo_and_of_a_videos_frames(run, page, expected, tmp_path):
    best = run("""
        SELECT m.1 AS id, m.2 AS text, m.3 AS score
        FROM (SELECT img_id, best_matches_with_top_k(img, 'captions', 2) AS ms FROM img_table) t,
             LATERAL unnest(t.ms) f(m)
        ORDER BY img_id, score DESC""")
    assert best == close_to(expected["best"])
    file = film(tmp_path / "clip.mp4", [(CAT, 1), (COFFEE, 1)], "-vf fps=10 -t 2 -c:v libx264")
    scenes = run(f"""
        SELECT seconds, ms[1].1 AS id
        FROM (SELECT frame.2 AS seconds, best_matches(frame.3, 'captions') AS ms
              FROM (SELECT video_frames('{file}') AS frames) t, LATERAL unnest(t.frames) f(frame))
        ORDER BY seconds""")
    assert scenes == [{"seconds": 0, "id": best[2]["id"]}, {"seconds": 1, "id": best[4]["id"]}]


NESTED = "((1, '猫'), [(2, NULL), NULL], {'k': [0.5, NULL]}, parse_json('{\"a\": [1]}'), [1, 2]::VECTOR(2))"
ECHOES = {
    "boolean": ("BOOLEAN", "true", "false"),
    "tinyint": ("TINYINT", "-128", "127"),
    "smallint": ("SMALLINT", "-32768", "32767"),
    "int": ("INT", "-2147483648", "2147483647"),
    "bigint": ("BIGINT", "-9223372036854775808", "9223372036854775807"),
    "float": ("FLOAT", "0.1", "-3.4e38"),
    "double": ("DOUBLE", "0.1", "1e-300"),
    "varchar": ("VARCHAR", "''", "'naïve 猫 🐈, and longer than a view holds'"),
    "binary": ("BINARY", "from_hex('')", "from_hex('00ff')"),
    "image": ("BINARY", "from_hex('ffd8')"),
    "decimal": ("DECIMAL(38, 9)", "-12345678901234567890123456789.123456789"),
    "money": ("DECIMAL(10, 2)", "-0.01", "99999999.99"),
    "date": ("DATE", "'1969-12-31'", "'9999-12-31'"),
    "time": ("VARCHAR", "'23:59:59.999999'", "'00:00:00'"),
    "timestamp": ("TIMESTAMP", "'1969-12-31 23:59:59.999999'"),
    "instant": ("TIMESTAMP", "'2027-01-04 10:00:00.000001'"),
    "json": ("VARIANT", 'parse_json(\'{"猫": [1, null, "x"]}\')', "parse_json('null')", "parse_json('\"text\"')"),
    "ints": ("ARRAY(INT)", "[]", "[1, -2]"),
    "texts": ("ARRAY(VARCHAR NULL)", "['猫', NULL, '']"),
    "map": ("MAP(VARCHAR, INT NULL)", "{}", "{'猫': 1, 'none': NULL}"),
    "point": ("TUPLE(INT, VARCHAR NULL)", "(1, '猫')", "(2, NULL)"),
    "nested": (
        "TUPLE(TUPLE(INT, VARCHAR NULL) NULL, ARRAY(TUPLE(INT, VARCHAR NULL) NULL) NULL,"
        " MAP(VARCHAR, ARRAY(DOUBLE NULL) NULL) NULL, VARIANT NULL, VECTOR(2) NULL)",
        NESTED,
        "(NULL, NULL, NULL, NULL, NULL)",
    ),
    "floats": ("ARRAY(FLOAT)", "[]", "[0.5, -1]"),
    "vector": ("VECTOR(3)", "[0.5, -1, 0]"),
}


@pytest.mark.parametrize("name", ECHOES)
def test_every_type_round_trips(run, name):
    column, *values = ECHOES[name]
    run(f"CREATE TABLE t_{name} (sent {column})")
    query = f"SELECT sent, echo_{name}(sent) AS got FROM t_{name}"
    assert run(query) == []
    run(f"INSERT INTO t_{name} VALUES (NULL), " + ", ".join(f"({item})" for item in values))
    rows = run(query)
    assert len(rows) == 1 + len(values)
    assert [row["got"] for row in rows] == [row["sent"] for row in rows]


def test_values_and_exchanges_far_above_two_mebibytes(run):
    run("""CREATE TABLE large AS
           SELECT concat(number::VARCHAR, repeat('猫猫猫猫', if(number = 7, 1000000, 30000))) AS text
           FROM numbers(40)""")
    assert value(run, "count_if(echo_varchar(text) = text) FROM large") == 40
    assert value(run, "count_if(to_string(echo_binary(to_binary(text))) = text) FROM large") == 40
    assert value(run, "sum(plus_int(number::INT, 1)) FROM numbers(1000000)") == 1_000_000 * 1_000_001 // 2


def test_shapes_and_traits(run):
    assert value(run, "each_text(['a', NULL])") == ["a", None]
    assert value(run, "length(unless_empty(''))") == 0
    assert value(run, "length(pieces(from_hex('03')))") == 3
    assert value(run, "`sample`(1)") == 1
    assert value(run, "is_missing(NULL)") is True
    [described] = run("SELECT description FROM system.user_functions WHERE name = 'echo_varchar'")
    assert described["description"] == 'It\'s a \\ "text";\n-- 猫'


def test_probes(run, address):
    assert [list(row.values()) for row in run(f"SELECT * FROM udf_echo('http://{address}', '猫')")] == [["猫"]]
    run(
        f"CREATE FUNCTION healthy () RETURNS INT LANGUAGE java HANDLER = 'builtin_healthy' ADDRESS = 'http://{address}'"
    )
    assert value(run, "healthy()") == 1
    run("DROP FUNCTION healthy")


def test_create_again_alter_and_drop(run, config, address):
    ddl = ("ddl", "databend", "--config", config, "--address", address)
    count = "count(*) FROM system.user_functions WHERE language = 'java'"
    created = value(run, count)
    assert created == infergate(*ddl).count("CREATE OR REPLACE FUNCTION")
    run(f"ALTER FUNCTION plus_int (INT) RETURNS INT LANGUAGE java HANDLER = 'echo_int' ADDRESS = 'http://{address}'")
    assert value(run, "plus_int(7)") == 7
    run(infergate(*ddl))
    assert value(run, "plus_int(7, 1)") == 8
    run(infergate(*ddl, "--drop") * 2)
    assert value(run, count) == 0
    run(infergate(*ddl))
    assert value(run, count) == created


def test_a_token_is_a_placeholder_until_the_user_fills_it_in(run, tmp_path):
    secret = {"INFERGATE_AUTH_TOKEN": "s3cret"}
    with serving([ROOT / "infergate", "serve"], tmp_path / "log", **secret) as guarded:
        ddl = infergate("ddl", "databend", "--address", guarded, **secret)
        assert "s3cret" not in ddl
        [statement] = [s.replace(" plus_int ", " guarded ") for s in databend_sql.statements(ddl) if " plus_int " in s]
        with pytest.raises(RuntimeError, match=r"auth\.token"):
            run(statement)
        run(statement.replace("<token>", "s3cret"))
        assert value(run, "guarded(1, 2)") == 3
        run("DROP FUNCTION guarded")
