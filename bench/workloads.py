"""Times the gateway beside its Python peers over Flight, and prints one JSON line per workload.

    python bench/workloads.py --photos FOLDER [--captions FILE] [--rounds N] [WORKLOAD...]

It starts every server itself. compare.py, which defines the workloads, times servers that are already running.
"""

import argparse
import csv
import json
import random
import statistics
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import compare
import pyarrow as pa
import servers
from pyarrow import flight

ORDER = ["detect", "search", "phone", "trickle", "small_join", "join", "plus_int"]
TOLERANCES = {"exact": 0.02, "fast": 2.0}


def timed(job: compare.Job, address: str) -> tuple[float, Any]:
    start = time.perf_counter()
    answers = job(address)
    return time.perf_counter() - start, answers


def measure(name: str, running: dict[str, servers.Server], inputs: compare.Inputs, rounds: int) -> None:
    """The first server is the one to beat. A join is run twice: the second time is `rejoin`."""
    names = [name, "rejoin"] if name == "join" else [name]
    seconds: dict[tuple[str, str], list[float]] = {(run, server): [] for run in names for server in running}
    agrees = dict.fromkeys(TOLERANCES, True)
    for _ in range(rounds):
        job = compare.WORKLOADS[name](inputs)
        expected = None
        for run in names:
            for server in running:
                elapsed, answers = timed(job, running[server].address)
                seconds[run, server].append(elapsed)
                expected = expected or answers
                if server in agrees:
                    agrees[server] &= compare.agree(expected, answers, TOLERANCES[server])
    for run in names:
        medians = {server: statistics.median(seconds[run, server]) for server in running}
        first = next(iter(medians.values()))
        figures = {server: {"seconds": round(m, 3), "speedup": round(first / m, 2)} for server, m in medians.items()}
        print(json.dumps({"workload": run} | figures | {"agrees": agrees}), flush=True)


def long_running_rejoin(running: dict[str, servers.Server], inputs: compare.Inputs) -> dict[str, float]:
    """`rejoin` after another 2,500 calls, by when Java has compiled its server."""
    job = compare.pairs(inputs.photos(50), inputs.texts(1) * 250)
    rounds = [{name: timed(job, server.address)[0] for name, server in running.items()} for _ in range(13)]
    return {name: round(statistics.median(each[name] for each in rounds[10:]), 3) for name in running}


def beside_a_long_query(address: str, inputs: compare.Inputs) -> dict[str, float]:
    """A one-row call with a new photo: alone, and while 10,000 rows of another caller wait."""
    calls = [compare.pairs([photo], ["a cat"]) for photo in inputs.photos(10)]
    alone = statistics.median(timed(call, address)[0] for call in calls[:5])
    [small] = inputs.photos(1, (64, 64))
    rows = pa.table({"image": [small + n.to_bytes(2) for n in range(10_000)]})
    with flight.connect(f"grpc://{address}") as client:
        writer, reader = client.do_exchange(flight.FlightDescriptor.for_path("image_embedding"))
        writer.begin(rows.schema)
        writer.write_table(rows)
        time.sleep(1)
        busy = statistics.median(timed(call, address)[0] for call in calls[5:])
        reader.cancel()
        with suppress(flight.FlightCancelledError):
            writer.close()
    return {"alone": round(alone, 3), "beside_10000_rows": round(busy, 3)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--photos", type=Path, required=True, help="a folder of JPEG files")
    parser.add_argument("--captions", type=Path, default=servers.BENCH.parent / "samples/captions.csv")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=f"by default, all: {', '.join(ORDER)}")
    options = parser.parse_args()
    with options.captions.open(newline="", encoding="utf-8-sig") as file:
        captions = [row["text"] for row in csv.DictReader(file)]
    inputs = compare.Inputs(sorted(options.photos.glob("*.jpg")), captions, random.Random())
    if not inputs.photo_files or not set(options.workloads) <= set(ORDER):
        parser.error(f"give a folder with .jpg files, and workloads out of {', '.join(ORDER)}")

    with ExitStack() as stack:
        running = {style: stack.enter_context(servers.peer(style)) for style in ("plain", "tuned", "idle")}
        running |= {precision: stack.enter_context(servers.gateway(precision)) for precision in TOLERANCES}
        warm_up = compare.pairs(inputs.photos(1), inputs.texts(1))
        for server in running.values():
            compare.call(server.address, "objects_inference", compare.binary(inputs.photos(1)))
            warm_up(server.address)

        for name in options.workloads or ORDER:
            peers = {"small_join": ["plain"], "join": ["tuned", "idle"], "plus_int": ["tuned", "idle"]}
            taking_part = [*peers.get(name, ["tuned"]), *TOLERANCES]
            measure(name, {server: running[server] for server in taking_part}, inputs, options.rounds)

        if not options.workloads:
            seconds = long_running_rejoin({name: running[name] for name in ("tuned", "idle", "exact")}, inputs)
            print(json.dumps({"long_running_rejoin": seconds}), flush=True)

        for name in ("tuned", *TOLERANCES):
            server = running[name]
            cached = statistics.median(timed(warm_up, server.address)[0] for _ in range(500))
            figures = {"ready_seconds": round(server.seconds_to_ready, 1), "peak_mib": server.peak_mib()}
            print(json.dumps({"server": name, "cached_call_ms": round(1000 * cached, 2)} | figures), flush=True)
        print(json.dumps({"one_row": beside_a_long_query(running["exact"].address, inputs)}), flush=True)


if __name__ == "__main__":
    main()
