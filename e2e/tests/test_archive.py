"""The archive that `mvn package` makes, unpacked outside the checkout."""

import json
import subprocess

from harness import ENVIRONMENT, ROOT, close_to


def test_it_runs_the_readmes_first_command(tmp_path, expected):
    [archive] = (ROOT / "dist/target").glob("infergate-*.tar")
    home = tmp_path / "a folder"
    home.mkdir()
    subprocess.run(["tar", "--strip-components=1", "-xf", archive], cwd=home, check=True)
    command = ["./infergate", "sql", "--format", "json", "-f", "samples/demo.sql"]
    done = subprocess.run(command, cwd=home, env=ENVIRONMENT, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    objects, matches = map(json.loads, done.stdout.splitlines())
    assert objects == close_to([{k: v for k, v in row.items() if k != "img_id"} for row in expected["objects"]])
    assert len(matches) == len(expected["matches"])
