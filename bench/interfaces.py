"""Times the Numaflow and HTTP interfaces. It starts and stops every server itself.

    python bench/interfaces.py photos FOLDER   # each interface against Flight, on new photos
    python bench/interfaces.py cat             # `cat` against pynumaflow's servers, on small messages

Prints a JSON line for each contender. They take turns in every round, and every answer is checked.
"""

import argparse
import base64
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import compare
import numpy as np
import servers
from map_clients import SocketClient, StubClient
from pynumaflow import mapper

INFERGATE = str(servers.LAUNCHER)
TEXT = "a photo of a dog"
# Without a cache, every contender computes the same photos itself.
SETTINGS = {"INFERGATE_CACHE_ENTRIES": "0", "INFERGATE_MODELS_DETECTOR_PRELOAD": "false"}


@contextmanager
def running(*command: str) -> Iterator[Path]:
    """Starts a map server in a new folder, which holds its log and its socket."""
    with tempfile.TemporaryDirectory() as folder, open(Path(folder, "log"), "w") as log:
        process = subprocess.Popen(command, cwd=folder, env=servers.ENVIRONMENT | SETTINGS, stdout=log, stderr=log)
        try:
            yield Path(folder)
        finally:
            process.kill()
            process.wait()


def map_socket(folder: Path) -> Path:
    deadline = time.monotonic() + 600
    while not ((folder / "mapper-server-info").exists() and any(folder.glob("*.sock"))):
        if time.monotonic() > deadline:
            raise TimeoutError((folder / "log").read_text())
        time.sleep(0.1)
    return next(folder.glob("*.sock"))


def numaflow(*arguments: str) -> list[str]:
    return [INFERGATE, "numaflow", "--dir", ".", *arguments]


def flight_scores(address: str, photos: list[bytes]) -> list[float]:
    texts = compare.varchar([TEXT] * len(photos))
    return list(compare.call(address, "match_score", compare.binary(photos), texts).to_pylist())


def http_scores(address: str, photos: list[bytes]) -> list[float]:
    body = json.dumps({"rows": [[base64.b64encode(photo).decode(), TEXT] for photo in photos]}).encode()
    request = urllib.request.Request(
        f"http://{address}/v1/functions/match_score", body, {"content-type": "application/json"}
    )
    with urllib.request.urlopen(request) as response:
        return list(json.load(response)["results"])


def numaflow_scores(client: StubClient, photos: list[bytes]) -> list[float]:
    return [json.loads(value)["match_score"] for value in client.prepare(photos)()()]


def time_photos(stack: ExitStack, folder: Path, modes: Sequence[str], rounds: int) -> None:
    """32 new photos against one text."""
    vertices = {
        mode: stack.enter_context(running(*numaflow("match_score", "--mode", mode, "--arg", f"text={TEXT}")))
        for mode in modes
    }
    address = stack.enter_context(servers.serving([INFERGATE, "serve"], servers.is_ready, SETTINGS)).address
    contenders = {"flight": partial(flight_scores, address), "http": partial(http_scores, address)}
    for mode, vertex in vertices.items():
        contenders[f"numaflow {mode}"] = partial(numaflow_scores, StubClient(map_socket(vertex), mode))

    inputs = compare.Inputs(sorted(folder.glob("*.jpg")), [], random.Random())
    for scores in contenders.values():
        scores(inputs.photos(8))
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        photos, answers = inputs.photos(32), {}
        for name in random.sample(list(contenders), len(contenders)):
            start = time.perf_counter()
            answers[name] = contenders[name](photos)
            seconds[name].append(time.perf_counter() - start)
        for answer in answers.values():
            np.testing.assert_allclose(answer, answers["flight"], atol=1e-7, rtol=1e-3)
    for name, times in seconds.items():
        median = statistics.median(times)
        report(interface=name, seconds=median, of_flight=median / statistics.median(seconds["flight"]), rounds=times)


def time_cat(stack: ExitStack, count: int, rounds: int) -> None:
    """Messages of 100 bytes in unary mode, 500 in flight, which is Numaflow's default."""
    commands = {
        "pynumaflow async": [sys.executable, __file__, "peer", "async"],
        "pynumaflow threads": [sys.executable, __file__, "peer", "threads"],
        "infergate": numaflow("cat"),
    }
    values = [random.randbytes(100) for _ in range(count)]
    for kind in (SocketClient, StubClient):
        # New servers, since pynumaflow's threaded one serves a single stream in its life.
        folders = {name: stack.enter_context(running(*command)) for name, command in commands.items()}
        clients = {name: kind(map_socket(folder)) for name, folder in folders.items()}
        rates: dict[str, list[float]] = {name: [] for name in clients}
        for client in clients.values():
            warm_until = time.monotonic() + 2
            while time.monotonic() < warm_until:
                client.prepare(values[:2000])()
        for _ in range(rounds):
            for name, client in clients.items():
                exchange = client.prepare(values)
                start = time.perf_counter()
                answers = exchange()
                rates[name].append(count / (time.perf_counter() - start))
                assert answers() == values
        medians = {name: statistics.median(each) for name, each in rates.items()}
        peer = max(rate for name, rate in medians.items() if name != "infergate")
        for name, rate in medians.items():
            report(client=kind.__name__, server=name, per_second=rate, of_best_peer=rate / peer, rounds=rates[name])


def serve_peer(kind: str) -> None:
    def cat(keys: list[str], datum: mapper.Datum) -> mapper.Messages:
        return mapper.Messages(mapper.Message(datum.value, keys=keys, tags=["ok"]))

    async def async_cat(keys: list[str], datum: mapper.Datum) -> mapper.Messages:
        return cat(keys, datum)

    files: dict[str, Any] = {"sock_path": str(Path.cwd() / "map.sock"), "server_info_file": "mapper-server-info"}
    server = mapper.MapAsyncServer(async_cat, **files) if kind == "async" else mapper.MapServer(cat, **files)
    server.start()


def report(**fields: Any) -> None:
    print(json.dumps(json.loads(json.dumps(fields), parse_float=lambda text: round(float(text), 3))), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Times the Numaflow and HTTP interfaces.")
    parser.add_argument("--rounds", type=int, default=5)
    commands = parser.add_subparsers(dest="command", required=True)
    photos = commands.add_parser("photos")
    photos.add_argument("folder", type=Path, help="a folder of JPEG files")
    photos.add_argument("--modes", nargs="*", default=["unary", "stream", "batch"])
    commands.add_parser("cat").add_argument("--messages", type=int, default=20_000)
    commands.add_parser("peer", help="what `cat` starts").add_argument("kind", choices=["async", "threads"])
    options = parser.parse_args()
    with ExitStack() as stack:
        if options.command == "photos":
            time_photos(stack, options.folder, options.modes, options.rounds)
        elif options.command == "cat":
            time_cat(stack, options.messages, options.rounds)
        else:
            serve_peer(options.kind)


if __name__ == "__main__":
    main()
