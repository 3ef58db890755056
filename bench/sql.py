"""Measures `infergate sql`, and prints one JSON line per workload.

    python bench/sql.py --photos FOLDER [start] [stream] [join] [again] [detect] [search]

start   the whole command `infergate sql "SELECT plus_int(1, 2)"`
stream  peak memory while image_info reads 1,000 and 10,000 different files
join    a 1,000 x 1,000 is_match join whose embeddings are all in the models' cache
again   objects in 128 photos with another threshold, as a whole second command, from the disk cache
detect, search   the same new photos through read_blob, through a table and over Flight, in three rounds
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
from compare import call
from servers import ENVIRONMENT, LAUNCHER, Server, gateway

CLOCK = "SELECT epoch(now()) AS now;"

Figures = dict[str, Any]


def run(script: str, java_options: str = "") -> tuple[list[Any], float]:
    """A script's results, and the process's peak resident memory in MiB."""
    command = [str(LAUNCHER), "sql", "--format", "json", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=ENVIRONMENT | {"JAVA_OPTS": java_options}) as process:
        assert process.stdout is not None
        results = [json.loads(line) for line in process.stdout]
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"failed: {script}")
    return results, usage.ru_maxrss / 1024


def timed(setup: str, queries: list[str], java_options: str = "") -> tuple[list[float], list[Any], float]:
    """Each query's seconds and result in one session, and its peak memory. The setup's results are dropped."""
    results, peak = run(setup + CLOCK + "".join(f"{query};{CLOCK}" for query in queries), java_options)
    ours = results[-2 * len(queries) - 1 :]
    clocks = [rows[0]["now"] for rows in ours[::2]]
    return [round(clocks[i + 1] - clocks[i], 2) for i in range(len(queries))], ours[1::2], peak


@contextmanager
def copies(photos: list[Path], count: int) -> Iterator[Path]:
    """A folder of files that all differ, by bytes after the end of the picture."""
    with tempfile.TemporaryDirectory() as folder:
        for n in range(count):
            Path(folder, f"{n:05}.jpg").write_bytes(photos[n % len(photos)].read_bytes() + os.urandom(8))
        yield Path(folder)


def blobs(folder: Path) -> str:
    return "read_blob('" + str(folder / "*.jpg").replace("'", "''") + "')"


def start(photos: list[Path], count: int) -> Figures:
    seconds = []
    for _ in range(6):
        began = time.perf_counter()
        run("SELECT plus_int(1, 2)")
        seconds.append(time.perf_counter() - began)
    return {"seconds": round(statistics.median(seconds[1:]), 2)}


def stream(photos: list[Path], count: int) -> Figures:
    figures = {}
    for files in (1_000, 10_000):
        with copies(photos, files) as folder:
            query = f"SELECT count(width) AS n FROM {blobs(folder)}, image_info(content)"
            # The JVM would otherwise keep garbage up to a quarter of the machine's memory.
            seconds, results, peak = timed("", [query], "-Xmx512m")
            size = sum(file.stat().st_size for file in folder.iterdir()) >> 20
        assert results[0][0]["n"] == files
        figures[str(files)] = {"input_mib": size, "seconds": seconds[0], "peak_mib": round(peak)}
    return figures


def join(photos: list[Path], count: int) -> Figures:
    # Rows repeat `count` photos and texts, so filling the cache is quick. No other step gains from that.
    with copies(photos, count) as folder:
        setup = f"""
            CREATE TABLE photos AS SELECT content AS img FROM range(1000), {blobs(folder)} ORDER BY range LIMIT 1000;
            CREATE TABLE texts AS SELECT 'a photo of ' || range % {count} || ' people' AS text FROM range(1000);
            SELECT count(image_embedding(img)) FROM photos; SELECT count(text_embedding(text)) FROM texts;"""
        seconds, results, _ = timed(setup, ["SELECT count(*) AS n FROM photos JOIN texts ON is_match(img, text)"] * 3)
    return {"seconds": seconds, "matches": results[0][0]["n"]}


def again(photos: list[Path], count: int) -> Figures:
    seconds = []
    with copies(photos, 128) as folder:
        for threshold in (0.9, 0.5, 0.6, 0.7):
            query = f"SELECT count(*) FROM {blobs(folder)}, objects_inference(content, {threshold})"
            cached = ENVIRONMENT | {"INFERGATE_CACHE_DIR": str(folder / "cache")}
            began = time.perf_counter()
            subprocess.run([LAUNCHER, "sql", query], env=cached, check=True, stdout=subprocess.DEVNULL)
            seconds.append(time.perf_counter() - began)
    return {"first": round(seconds[0], 1), "again": round(statistics.median(seconds[1:]), 2)}


def over_flight(server: Server, function: str, folder: Path) -> tuple[float, float]:
    """A call's seconds, and the share of all cores' time that went into forward passes meanwhile."""
    images = pa.array([file.read_bytes() for file in sorted(folder.iterdir())], pa.large_binary())
    time.sleep(2)  # Idle workers end, and would take their counts with them.
    began, before = time.perf_counter(), server.engine_seconds()
    call(server.address, function, images)
    seconds = time.perf_counter() - began
    return seconds, (server.engine_seconds() - before) / seconds / len(os.sched_getaffinity(0))


def against_flight(function: str) -> Callable[[list[Path], int], Figures]:
    def one_round(server: Server, photos: list[Path], count: int) -> list[float]:
        # The first photo of each size costs a model more, so the warm-up has them all.
        with copies(photos, count) as warm, copies(photos, count) as files, copies(photos, count) as rows:
            query = f"SELECT count({function}(content)) FROM %s"
            setup = f"CREATE TABLE t AS FROM {blobs(rows)}; {query % blobs(warm)};"
            in_sql, _, _ = timed(setup, [query % blobs(files), query % "t"])
            return [*in_sql, *over_flight(server, function, files)]

    def measure(photos: list[Path], count: int) -> Figures:
        with gateway() as server, copies(photos, count) as warm:
            over_flight(server, function, warm)
            rounds = [one_round(server, photos, count) for _ in range(3)]
        medians = (round(statistics.median(each), 3) for each in zip(*rounds, strict=True))
        return {"photos": count} | dict(zip(("read_blob", "table", "flight", "in_passes"), medians, strict=True))

    return measure


WORKLOADS = {
    "start": start,
    "stream": stream,
    "join": join,
    "again": again,
    "detect": against_flight("objects_inference"),
    "search": against_flight("image_embedding"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--photos", type=Path, required=True, help="a folder of JPEG files")
    parser.add_argument("--count", type=int, default=16, help="how many photos go through a model")
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help="by default, all")
    arguments = parser.parse_args()
    photos = sorted(arguments.photos.glob("*.jpg"))
    if not photos or not set(arguments.workloads) <= set(WORKLOADS):
        parser.error(f"give a folder with .jpg files, and workloads out of {', '.join(WORKLOADS)}")
    for name in arguments.workloads or WORKLOADS:
        print(json.dumps({"workload": name} | WORKLOADS[name](photos, arguments.count)), flush=True)


if __name__ == "__main__":
    main()
