import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from harness import ROOT, TABLES, serving, sql


class Stock(BaseHTTPRequestHandler):
    """The service that the asynchronous example calls. It answers with the length of the request's path."""

    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(str(len(self.path)).encode())


@pytest.fixture(scope="session")
def config(tmp_path_factory):
    """A configuration whose functions folder holds the examples and the echo functions."""
    folder = tmp_path_factory.mktemp("functions")
    for jar in ("e2e/target/infergate-e2e.jar", "examples/target/example-functions-1.0.jar"):
        shutil.copy(ROOT / jar, folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), Stock) as stock:
        threading.Thread(target=stock.serve_forever, daemon=True).start()
        file = folder / "infergate.yaml"
        file.write_text(f"functions: {folder}\nsettings: {{stock: {{url: 'http://127.0.0.1:{stock.server_port}/'}}}}\n")
        file.write_text(f"{file.read_text()}images: {{allow: [samples/photos, {tmp_path_factory.getbasetemp()}]}}\n")
        captions = folder / "captions.csv"
        captions.write_text((ROOT / "samples/captions.csv").read_text().replace("text_id", "id", 1))
        file.write_text(f"{file.read_text()}candidates: {{captions: {{file: {captions}}}}}\n")
        yield str(file)
        stock.shutdown()


@pytest.fixture(scope="session")
def address(config, tmp_path_factory):
    log = tmp_path_factory.mktemp("serve") / "log"
    with serving([ROOT / "infergate", "serve", "--config", config], log) as listening:
        yield listening


@pytest.fixture(scope="session")
def expected():
    """What `infergate sql` answers, by itself, for the sample photos and captions."""
    queries = {
        "objects": "SELECT img_id, objects_inference(img) FROM img_table ORDER BY img_id, confidence_score DESC",
        "faint": "SELECT img_id, objects_inference(img, 0.3) FROM img_table ORDER BY img_id, confidence_score DESC",
        "matches": "SELECT img_id, text_id FROM img_table JOIN text_table ON is_match(img, text) ORDER BY ALL",
        "pairs": """SELECT img_id, text_id, match_score(img, text) AS score, is_match(img, text, 0.5) AS sure
                    FROM img_table, text_table ORDER BY img_id, text_id""",
        "best": """SELECT id, text, score
                   FROM (SELECT img_id, text_id::VARCHAR AS id, text, match_score(img, text) AS score
                         FROM img_table, text_table)
                   QUALIFY row_number() OVER (PARTITION BY img_id ORDER BY score DESC) <= 2
                   ORDER BY img_id, score DESC""",
        "images": """SELECT image_embedding(img) AS embedding, md5(lower(hex(draw_objects(img)))) AS drawn,
                            image_info(img)
                     FROM img_table ORDER BY img_id""",
        "texts": "SELECT text, text_embedding(text) AS embedding FROM text_table ORDER BY text_id",
    }
    answers = dict(zip(queries, sql(TABLES + ";".join(queries.values())), strict=True))
    assert len({row["img_id"] for row in answers["objects"]}) in (3, 4), "some photos have objects, and some none"
    assert len(answers["matches"]) >= 4
    return answers
