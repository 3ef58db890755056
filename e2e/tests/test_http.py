"""The JSON API, called by curl and urllib. Every exchange is checked against the served OpenAPI document."""

import base64
import json
import subprocess
import urllib.error
import urllib.request

import jsonschema
import openapi_spec_validator
import pytest
from harness import PHOTOS, ROOT, close_to, serving

JSON = "application/json"
ECHOES = {
    "boolean": True,
    "tinyint": -128,
    "smallint": 32767,
    "int": -(2**31),
    "bigint": 2**63 - 1,
    "float": 0.1,
    "double": "NaN",
    "varchar": '猫 "\\\n\0 😀',
    "binary": "AP8=",
    "image": "",
    "money": 12345678.25,
    "date": "2024-02-29",
    "time": "13:45:00",
    "timestamp": "2024-01-31T13:45:00.000001",
    "instant": "1969-12-31T23:59:59Z",
    "ints": [1, 2],
    "texts": ["a", None],
    "map": {"a": 1, "b": None},
    "vector": [0.5, -1.0, 0.0],
    "nested": {
        "from": {"x": 1, "label": None},
        "order": [None],
        "group": {"k": [1.5]},
        "select": {"any": [1, {}]},
        "table": [1.0, 2.0],
    },
}


def fetch(address, path, body=None, **headers):
    request = urllib.request.Request(f"http://{address}/v1/{path}", body, headers)
    try:
        response = urllib.request.urlopen(request)
    except urllib.error.HTTPError as refusal:
        response = refusal
    with response:
        return response.status, json.load(response)


def curl(address, path, file):
    command = ["curl", "--silent", "--data-binary", f"@{file}", f"http://{address}/v1/functions/{path}"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def encoded(photo):
    return base64.b64encode(photo).decode()


@pytest.fixture(scope="module")
def document(address):
    return fetch(address, "openapi.json")[1]


@pytest.fixture(scope="module")
def call(address, document):
    def call(name, rows):
        operation = document["paths"][f"/v1/functions/{name}"]["post"]
        jsonschema.validate({"rows": rows}, operation["requestBody"]["content"][JSON]["schema"])
        status, answer = fetch(address, f"functions/{name}", json.dumps({"rows": rows}).encode())
        if status != 200:
            jsonschema.validate(answer, document["components"]["schemas"]["Error"])
            return status, answer
        jsonschema.validate(answer, operation["responses"]["200"]["content"][JSON]["schema"])
        return answer["results"]

    return call


def test_the_openapi_document_is_valid_and_complete(address, document):
    openapi_spec_validator.validate(document)
    _, listing = fetch(address, "functions")
    jsonschema.validate(listing, document["components"]["schemas"]["Listing"] | {"components": document["components"]})
    names = {twin + function["name"] for function in listing["functions"] for twin in ("", "try_")}
    assert {"is_match", "try_celsius"} <= names
    assert set(document["paths"]) == {"/v1/functions"} | {f"/v1/functions/{name}" for name in names}


@pytest.mark.parametrize("name", ECHOES)
def test_each_type_comes_back(call, name):
    assert call(f"echo_{name}", [[ECHOES[name]], [None]]) == [ECHOES[name], None]


def test_models_answer_as_in_sql(call, expected):
    rows = [[encoded(photo.read_bytes())] for photo in PHOTOS]
    found = call("objects_inference", rows)
    assert [{"img_id": n} | row for n, each in enumerate(found, 1) for row in each] == close_to(expected["objects"])
    assert call("image_embedding", rows) == close_to([row["embedding"] for row in expected["images"]])


def test_curl_sends_one_image(address, expected, tmp_path):
    [found] = curl(address, "objects_inference?threshold=0.3", PHOTOS[1])["results"]
    assert [{"img_id": 2} | row for row in found] == close_to([r for r in expected["faint"] if r["img_id"] == 2])
    large = tmp_path / "large.jpg"  # Past a megabyte, curl waits for "100 Continue".
    large.write_bytes(PHOTOS[1].read_bytes() + bytes(20_000_000))
    assert curl(address, "is_match?text=a+photo+of+a+cat", large) == {"results": [True]}


def test_a_bad_row_is_named_or_skipped(call):
    rows = [[encoded(photo)] for photo in (PHOTOS[1].read_bytes(), PHOTOS[1].read_bytes()[:9000])]
    status, answer = call("image_embedding", rows)
    assert (status, answer["row"], answer["fault"]) == (422, 2, "bad_input")
    assert [result is None for result in call("try_image_embedding", rows)] == [False, True]


def test_web_pages_are_kept_out(address):
    assert fetch(address, "functions/plus_int", b'{"rows": [[1, 2]]}', Origin="https://page.example")[0] == 403
    assert fetch(address, "functions", Host="page.example")[0] == 403


def test_a_token_guards_every_call_and_stays_out_of_the_log(tmp_path):
    unloaded = {f"INFERGATE_MODELS_{name}_PRELOAD": "false" for name in ("DETECTOR", "MATCHER")}
    with serving([ROOT / "infergate", "serve"], tmp_path / "log", INFERGATE_AUTH_TOKEN="s3cret", **unloaded) as guarded:
        body = b'{"rows": [[1, 2]]}' + b" " * 5_000_000
        assert fetch(guarded, "functions/plus_int", body, Authorization="Bearer s3cret") == (200, {"results": [3]})
        assert fetch(guarded, "functions/plus_int", body, Authorization="Bearer s3cre")[0] == 401
    assert "s3cre" not in (tmp_path / "log").read_text()
