"""Runs the packaged gateway, as a user would."""

import json
import os
import re
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PHOTOS = sorted((ROOT / "samples/photos").glob("*.jpg"))
ENVIRONMENT = os.environ | {"OPT_OUT_TRACKING": "true", "DJL_OFFLINE": "true", "INFERGATE_CACHE_DIR": "none"}
TABLES = """
CREATE TABLE img_table AS
  SELECT row_number() OVER (ORDER BY filename) AS img_id, content AS img FROM read_blob('samples/photos/*.jpg');
CREATE TABLE text_table AS FROM 'samples/captions.csv';
"""


def infergate(*arguments, fails=False, **environment):
    """A command's output or, if it is meant to fail, its message."""
    done = subprocess.run(
        [ROOT / "infergate", *arguments], cwd=ROOT, env=ENVIRONMENT | environment, capture_output=True, encoding="utf-8"
    )
    assert bool(done.returncode) == fails, done.stderr
    return done.stderr if fails else done.stdout


def sql(script, *options, **environment):
    """The rows of each statement that returns any, from `infergate sql`."""
    return [
        json.loads(line) for line in infergate("sql", "--format", "json", *options, script, **environment).splitlines()
    ]


@contextmanager
def serving(command, log, **environment):
    """Starts a server on a free port, and gives its address once it is ready."""
    with log.open("w") as output:
        environment = ENVIRONMENT | {"INFERGATE_PORT": "0"} | environment
        process = subprocess.Popen(command, cwd=ROOT, env=environment, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 900  # The first start downloads the models.
        while not re.search('INFO ready|"message":"ready"', log.read_text()):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield re.search(r'listening on ([^\s"]+)', log.read_text())[1]
    finally:
        process.terminate()
        process.wait()


def close_to(value):
    """Equal, but for rounding in floats at any depth."""
    if isinstance(value, dict):
        return {key: close_to(item) for key, item in value.items()}
    if isinstance(value, list):
        return [close_to(item) for item in value]
    return pytest.approx(value, rel=1e-4, abs=1e-6) if isinstance(value, float) else value
