"""Overloads a gateway under a memory cap, soaks it, and checks every answer. It needs Linux.

    python bench/stress.py --photos FOLDER [--cap-mib 4096] [--exchanges 256] [--minutes 15]

Prints one JSON line per phase, and fails at the first broken promise. The right answer is what a fresh, idle gateway
says of the same picture alone. The JVM sizes itself as in a container of the cap, and is killed if it passes it.
"""

import argparse
import io
import itertools
import json
import os
import random
import re
import signal
import statistics
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from PIL import Image
from servers import LAUNCHER, Server, gateway, get, is_ready, serving
from stress_clients import ask, cancel, drop

MIB = 1 << 20
EMBEDDING, OBJECTS = "image_embedding", "objects_inference"
TOLERANCE = 1e-4
MOST_GROWTH = 1.1
SOAK_CLIENTS = 8
# Each use is new to the gateway's cache, and all need one right answer.
USES_OF_A_SHAPE = 4
COMMON_PICTURES = 16
CORRUPT = -1


def require(promise: bool, otherwise: str) -> None:
    if not promise:
        raise SystemExit(f"stress: {otherwise}")


def batch(values: list[bytes] | list[str]) -> pa.RecordBatch:
    return pa.record_batch([pa.array(values)], names=["argument"])


@lru_cache(maxsize=256)
def picture(photos: Path, number: int) -> bytes:
    """A photo stretched to a shape of its own."""
    draw = random.Random(number)
    with Image.open(draw.choice(sorted(photos.glob("*.jpg")))) as photo, io.BytesIO() as file:
        photo.convert("RGB").resize((draw.randint(240, 1600), draw.randint(240, 1600))).save(file, "JPEG")
        return file.getvalue()


def difference(answer: Any, right: Any, size: tuple[int, int]) -> float:
    """The largest between two vectors, or two lists of objects whose boxes count as parts of the picture."""
    if isinstance(right, np.ndarray):
        return float(np.abs(answer - right).max())
    if [found["object_name"] for found in answer] != [found["object_name"] for found in right]:
        return float("inf")
    scales = {"confidence_score": 1, "x_min": size[0], "x_max": size[0], "y_min": size[1], "y_max": size[1]}
    pairs = zip(answer, right, strict=True)
    return max((abs(a[key] - b[key]) / scale for a, b in pairs for key, scale in scales.items()), default=0)


class Memory(threading.Thread):
    """Samples the gateway's resident memory, and ends it once the kernel's high-water mark passes the cap."""

    def __init__(self, server: Server, cap_mib: int) -> None:
        super().__init__(daemon=True)
        self.server, self.cap_mib = server, cap_mib
        self.samples: list[int] = []
        self.stopped = threading.Event()

    def run(self) -> None:
        while not self.stopped.wait(0.25):
            self.samples.append(
                int(Path(f"/proc/{self.server.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") // MIB
            )
            if self.server.peak_mib() > self.cap_mib:
                print(f"stress: the gateway passed {self.cap_mib} MiB", flush=True)
                os.kill(self.server.pid, signal.SIGKILL)
                return


class Stress:
    def __init__(self, server: Server, photos: Path, memory: Memory) -> None:
        self.address, self.photos, self.memory = server.address, photos, memory
        self.answers: dict[tuple[str, int], list[Any]] = defaultdict(list)
        self.counts: Counter[str] = Counter()
        self.lock = threading.Lock()

    def phase(self, name: str, clients: int, client: Callable[[random.Random], None]) -> list[int]:
        """Runs seeded clients side by side, and gives the resident memory meanwhile."""
        self.counts.clear()
        start, first_sample = time.monotonic(), len(self.memory.samples)
        with ThreadPoolExecutor(clients) as pool:
            list(pool.map(client, (random.Random(f"{name} {number}") for number in range(clients))))
        seconds = time.monotonic() - start
        self.await_idle()
        resident = self.memory.samples[first_sample:] or self.memory.samples[-1:]
        figures = {"phase": name, "clients": clients, "seconds": round(seconds), "resident_mib": max(resident)}
        print(json.dumps(figures | {key: round(count) for key, count in self.counts.items()}), flush=True)
        return resident

    def metric(self, name: str) -> float:
        text = get(self.address, "/metrics")
        return sum(map(float, re.findall(rf"^infergate_{name}(?:{{.*}})? (\S+)$", text, re.MULTILINE)))

    def await_idle(self) -> None:
        deadline = time.monotonic() + 60
        while held := [
            name for name in ("calls", "in_flight_bytes", "in_flight_rows", "model_waiting") if self.metric(name)
        ]:
            require(time.monotonic() < deadline, f"with every client gone, the gateway still holds {held}")
            time.sleep(0.2)

    def count(self, **more: int) -> None:
        with self.lock:
            self.counts.update(more)

    def fresh(self, number: int, draw: random.Random) -> bytes:
        """Bytes after a JPEG's end change its digest, and not its pixels."""
        if number == CORRUPT:
            return draw.choice([draw.randbytes(999), picture(self.photos, 0)[: draw.randint(1, 2000)]])
        return picture(self.photos, number) + draw.randbytes(16)

    def filled(self, mib: int) -> tuple[list[int], pa.RecordBatch]:
        """A message of about that size, of pictures that the cache soon knows."""
        numbers = [row % COMMON_PICTURES for row in range(2 * mib)]
        return numbers, batch([picture(self.photos, number).ljust(MIB // 2, b"\0") for number in numbers])

    def check(
        self,
        function: str,
        numbers: list[int],
        batches: list[pa.RecordBatch],
        opened: Callable[[], object] = lambda: None,
    ) -> None:
        """Keeps the good rows' answers for later. Corrupt rows must give nothing."""
        answers = ask(self.address, f"try_{function}", batches, opened)
        for number, answer in zip(numbers, answers, strict=True):
            if number == CORRUPT:
                require(not answer, "a corrupt row got an answer")
            else:
                require(answer is not None, "a good row got no answer")
                with self.lock:
                    self.answers[function, number].append(np.float32(answer) if function == EMBEDDING else answer)
        self.count(
            rows=len(numbers), corrupt_rows=numbers.count(CORRUPT), bytes_sent=sum(each.nbytes for each in batches)
        )

    def mixed(
        self, function: str, numbers: list[int], draw: random.Random, opened: Callable[[], object] = lambda: None
    ) -> None:
        numbers = draw.sample([*numbers, CORRUPT], len(numbers) + 1)
        self.check(function, numbers, [batch([self.fresh(number, draw) for number in numbers])], opened)

    def strict(self, draw: random.Random) -> None:
        """Without try_, a corrupt row fails the call, by its number."""
        rows = [picture(self.photos, number) for number in range(3)]
        bad = draw.randrange(len(rows))
        rows[bad] = self.fresh(CORRUPT, draw)
        try:
            outcome = str(ask(self.address, EMBEDDING, [batch(rows)]))
        except pa.ArrowInvalid as failure:
            outcome = str(failure)
        require(f"failed on row {bad + 1}: " in outcome, f"corrupt row {bad + 1} gave {outcome[:200]}")
        self.count(failed_as_due=1)

    def leave(self, draw: random.Random, most_seconds: float) -> None:
        """Asks for far more than it waits for, in large pictures or in short texts."""
        if draw.random() < 0.5:
            rows = [self.fresh(draw.randrange(COMMON_PICTURES), draw).ljust(MIB // 2, b"\0") for _ in range(4)]
            handler, batches = EMBEDDING, [batch(rows)] * 10
        else:
            prefix = draw.getrandbits(32)
            handler, batches = "text_embedding", [batch([f"{prefix} {row}" for row in range(65536)])]
        how = draw.choice([cancel, drop])
        how(self.address, handler, batches, draw.uniform(0, most_seconds))
        self.count(**{"cancelled" if how is cancel else "dropped": 1})


def overload(stress: Stress, exchanges: int) -> None:
    together = threading.Barrier(exchanges, timeout=600)

    def burst(draw: random.Random) -> None:
        stress.mixed(EMBEDDING, [draw.randrange(COMMON_PICTURES)], draw, together.wait)

    def flood(mib: int, opened: Callable[[], object]) -> Callable[[random.Random], None]:
        """Ten messages, behind a row that has to wait for the model."""
        numbers, message = stress.filled(mib)
        return lambda draw: stress.check(
            EMBEDDING, [0, *numbers * 10], [batch([stress.fresh(0, draw)]), *[message] * 10], opened
        )

    def desert(draw: random.Random) -> None:
        together.wait()
        if draw.random() < 0.75:
            stress.leave(draw, 20)
        else:
            stress.mixed(EMBEDDING, [draw.randrange(COMMON_PICTURES)], draw)
            stress.strict(draw)

    stress.phase("burst", exchanges, burst)
    stress.phase("flood", exchanges, flood(2, together.wait))
    stress.phase("blocks", 8, flood(50, lambda: None))
    stress.phase("desertion", exchanges, desert)


def soak(stress: Stress, minutes: float) -> float:
    """Gives the growth of resident memory from the second fifth of the time to the last."""
    uses = itertools.count()
    deadline = time.monotonic() + 60 * minutes

    def client(draw: random.Random) -> None:
        while time.monotonic() < deadline:
            numbers = [COMMON_PICTURES + next(uses) // USES_OF_A_SHAPE for _ in range(draw.randint(1, 3))]
            for function in (OBJECTS, EMBEDDING):
                stress.mixed(function, numbers, draw)
            if draw.random() < 0.25:
                stress.leave(draw, 1)
                stress.strict(draw)

    fifths = [
        round(statistics.median(part.tolist()))
        for part in np.array_split(stress.phase("soak", SOAK_CLIENTS, client), 5)
    ]
    print(json.dumps({"shapes": -(-next(uses) // USES_OF_A_SHAPE), "median_resident_mib_by_fifth": fifths}), flush=True)
    return fifths[-1] / fifths[1]


def verify(stress: Stress) -> None:
    largest = 0.0
    with gateway() as idle:
        for (function, number), answers in stress.answers.items():
            content = picture(stress.photos, number)
            [right] = ask(idle.address, function, [batch([content])])
            right = np.float32(right) if function == EMBEDDING else right
            differences = [difference(answer, right, Image.open(io.BytesIO(content)).size) for answer in answers]
            require(
                all(each <= TOLERANCE for each in differences),
                f"{function} of picture {number} is off by {max(differences)}",
            )
            largest = max(largest, *differences)
    print(json.dumps({"answers_checked": sum(map(len, stress.answers.values())), "largest_difference": largest}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=Path, required=True)
    parser.add_argument("--cap-mib", type=int, default=4096)
    parser.add_argument("--exchanges", type=int, default=256)
    parser.add_argument("--minutes", type=float, default=15)
    options = parser.parse_args()

    sized = {"JAVA_OPTS": f"-XX:MaxRAM={options.cap_mib}m {os.environ.get('JAVA_OPTS', '')}"}
    with serving([str(LAUNCHER), "serve"], is_ready, sized) as server:
        memory = Memory(server, options.cap_mib)
        memory.start()
        stress = Stress(server, options.photos, memory)
        overload(stress, options.exchanges)
        growth = soak(stress, options.minutes)
        memory.stopped.set()
        print(json.dumps({"cap_mib": options.cap_mib, "peak_mib": server.peak_mib()}), flush=True)
    verify(stress)
    require(growth <= MOST_GROWTH, f"resident memory grew by {growth - 1:.0%} after warming up")


if __name__ == "__main__":
    main()
