"""The stand-alone project under examples/, through `sql` and Flight."""

import pytest
from harness import PHOTOS, ROOT, TABLES, close_to, infergate, serving, sql
from test_python_clients import exchange

CAT, COFFEE = (PHOTOS[n].read_bytes() for n in (1, 2))


@pytest.mark.parametrize("remote", [False, True])
def test_through_sql(config, address, remote):
    answers = sql(
        TABLES
        + """
        SELECT celsius(212) AS boiling, in_stock('a&b') AS stock;
        SELECT split_email('ada@example.org');
        SELECT words('one row per word', 4);
        SELECT img_id FROM img_table WHERE count_objects(img, 'cat') = 1;
        SELECT a.img_id, b.img_id AS twin FROM img_table a JOIN img_table b ON likeness(a.img, b.img) > 0.99 ORDER BY 1;
        """,
        *(["--server", address] if remote else ["--config", config]),
    )
    assert answers == [
        [{"boiling": 100, "stock": len("/?article=a%26b")}],
        [{"mailbox": "ada", "domain": "example.org"}],
        [{"word": "word", "letters": 4}],
        [{"img_id": 2}],
        [{"img_id": n, "twin": n} for n in range(1, 6)],
    ]


def test_through_flight(address):
    assert exchange(address, "celsius", [212.0, None]) == [100, None]
    assert exchange(address, "try_split_email", ["a@b", "a"]) == [{"mailbox": "a", "domain": "b"}, None]
    assert exchange(address, "words", ["", "猫"]) == [[], [{"word": "猫", "letters": 1}]]
    assert exchange(address, "in_stock", ["x" * n for n in range(50)]) == [len("/?article=") + n for n in range(50)]
    assert exchange(address, "count_objects", [CAT, COFFEE], ["cat", "cat"]) == [1, 0]
    same, different = exchange(address, "likeness", [CAT, CAT], [CAT, COFFEE])
    assert same == close_to(1.0)
    assert different < 0.8


def test_the_configuration_that_comes_with_it():
    assert "split_email(email VARCHAR)" in infergate("functions", "--config", "examples/infergate.yaml")


def test_embedded(tmp_path):
    classes = f"{ROOT}/examples/target/*:{ROOT}/examples/target/dependency/*"
    java = ["java", "--add-opens=java.base/java.nio=ALL-UNNAMED", "-cp", classes]
    with serving([*java, "io.infergate.examples.EmbeddedServer"], tmp_path / "log") as embedded:
        assert exchange(embedded, "celsius", [32.0]) == [0]
        assert exchange(embedded, "is_match", [CAT, COFFEE], ["a tabby cat"] * 2) == [True, False]
