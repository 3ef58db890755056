"""Starts the gateway and its Python peers on loopback, for as long as a benchmark needs them."""

import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent
LAUNCHER = BENCH.parent / "infergate"
ENVIRONMENT = os.environ | {"INFERGATE_CACHE_DIR": "none", "HF_HUB_DISABLE_TELEMETRY": "1"}


@dataclass
class Server:
    address: str
    pid: int
    seconds_to_ready: float

    def peak_mib(self) -> int:
        """Its peak resident memory so far, on Linux."""
        [kib] = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{self.pid}/status").read_text())
        return int(kib) >> 10

    def engine_seconds(self) -> float:
        """The processor time of the gateway's living model workers, on Linux."""
        nanoseconds = 0
        for task in Path(f"/proc/{self.pid}/task").iterdir():
            with suppress(FileNotFoundError, ProcessLookupError):
                if (task / "comm").read_text().startswith("model-engine"):
                    nanoseconds += int((task / "schedstat").read_text().split()[0])
        return nanoseconds / 1e9


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def get(address: str, path: str) -> str:
    """A page of a server on loopback, whatever proxy the environment names."""
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://{address}{path}") as page:
        return str(page.read().decode())


def is_ready(port: int) -> bool:
    try:
        get(f"127.0.0.1:{port}", "/health/ready")
    except OSError:
        return False
    return True


@contextmanager
def serving(command: list[str], ready: Callable[[int], bool], environment: dict[str, str]) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    start = time.perf_counter()
    command = [*command, "--port", str(port)]
    with subprocess.Popen(command, env=ENVIRONMENT | environment, stderr=subprocess.DEVNULL) as process:
        try:
            while not ready(port):
                if process.poll() is not None:
                    raise SystemExit(f"did not start: {' '.join(command)}")
                time.sleep(0.05)
            yield Server(f"127.0.0.1:{port}", process.pid, time.perf_counter() - start)
        finally:
            process.terminate()


@contextmanager
def gateway(precision: str = "exact") -> Iterator[Server]:
    subprocess.run([LAUNCHER, "--version"], check=True, stdout=subprocess.DEVNULL)  # Builds it, off the clock.
    with serving([str(LAUNCHER), "serve"], is_ready, {"INFERGATE_PRECISION": precision}) as server:
        yield server


@contextmanager
def peer(style: str) -> Iterator[Server]:
    program = ["idle.py"] if style == "idle" else ["peer.py", style]
    with serving([sys.executable, str(BENCH / program[0]), *program[1:]], is_listening, {}) as server:
        yield server
