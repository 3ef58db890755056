"""Images by location: in `sql`, over Flight, and from a real S3-compatible server."""

import re
import shutil
import socket
import subprocess
import time

import pyarrow as pa
import pytest
from harness import PHOTOS, ROOT, close_to, infergate, sql
from test_python_clients import exchange

LOCATED = """
CREATE TABLE img_table AS SELECT row_number() OVER (ORDER BY file) AS img_id, file AS img FROM glob('samples/photos/*');
CREATE TABLE text_table AS FROM 'samples/captions.csv';
"""
KEY = "open/a cat+1 #猫.jpg"


@pytest.mark.parametrize("remote", [False, True])
def test_a_varchar_in_an_images_place(address, expected, remote):
    objects, matches, [missing] = sql(
        LOCATED
        + """
        SELECT img_id, objects_inference(img) FROM img_table ORDER BY img_id, confidence_score DESC;
        SELECT img_id, text_id FROM img_table JOIN text_table ON is_match(img, text) ORDER BY ALL;
        SELECT image_info('no.jpg'), try_is_match('no.jpg', 'a cat') AS tried, is_match(NULL, 'a cat') AS nothing;
        """,
        *(["--server", address] if remote else []),
    )
    assert objects == close_to(expected["objects"])
    assert matches == expected["matches"]
    assert (missing["tried"], missing["nothing"]) == (None, None)
    assert missing["error"] == "cannot read the location: there is no such file"


def test_a_server_reads_only_its_prefixes_and_never_takes_bytes_for_a_location(address):
    assert exchange(address, "is_match_url", [str(PHOTOS[1]), PHOTOS[2].as_uri()], ["a tabby cat"] * 2) == [True, False]
    with pytest.raises(pa.ArrowException, match=r"image_embedding_url failed on row 1: .* images\.allow"):
        exchange(address, "image_embedding_url", [str(ROOT / "README.md")])
    with pytest.raises(pa.ArrowException, match="it is a file name or URL"):
        exchange(address, "image_embedding", [bytes(PHOTOS[1])])
    with pytest.raises(pa.ArrowException, match="must be BINARY"):
        exchange(address, "image_embedding", [str(PHOTOS[1])])


@pytest.fixture
def s3(tmp_path):
    """S3Proxy on loopback, over a folder. Gives that folder's bucket, and a configuration for it."""
    (tmp_path / "store/bucket/open").mkdir(parents=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = tmp_path / "s3proxy.conf"
    settings.write_text(
        f"s3proxy.endpoint=http://127.0.0.1:{port}\ns3proxy.authorization=aws-v4\n"
        "s3proxy.identity=reader\ns3proxy.credential=s3cret\n"
        f"jclouds.provider=filesystem-nio2\njclouds.identity=x\njclouds.credential=x\n"
        f"jclouds.filesystem.basedir={tmp_path}/store\n"
    )
    config = tmp_path / "infergate.yaml"
    config.write_text(
        f"images:\n  allow: ['s3://bucket/open']\n"
        f"  s3: {{endpoint: 'http://127.0.0.1:{port}', access_key: reader, secret_key: s3cret}}\n"
    )
    jar = ROOT / "e2e/target/s3proxy-jar-with-dependencies.jar"
    with subprocess.Popen(["java", "-Dsun.jnu.encoding=UTF-8", "-jar", jar, "--properties", settings]) as server:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield tmp_path / "store/bucket", str(config)
        finally:
            server.terminate()


def test_s3(s3, tmp_path):
    bucket, config = s3
    query = f"SELECT image_info('s3://bucket/{KEY}'); SELECT error FROM image_info('s3://bucket/open/none.jpg')"
    for photo, width in ((PHOTOS[1], 451), (PHOTOS[2], 600)):
        shutil.copy(photo, bucket / KEY)
        [info], [missing] = sql(query, "--config", config, INFERGATE_CACHE_DIR=str(tmp_path / "cache"))
        assert (info["width"], info["error"]) == (width, None)
        assert missing["error"].endswith("answers 404")

    use = f"SELECT try_draw_objects('s3://bucket/{KEY}')"
    refusal = infergate("sql", "--config", config, use, fails=True, INFERGATE_IMAGES_S3_SECRET_KEY="wrong")
    assert re.fullmatch(r"infergate: try_draw_objects failed: S3 answers SignatureDoesNotMatch; .*\n", refusal)
