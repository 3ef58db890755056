"""Flight clients for stress.py: one that reads all of its answers, and two that leave early."""

import socket
import struct
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import pyarrow as pa
from compare import OWN_CONNECTION
from pyarrow import flight

LONGEST_CALL = flight.FlightCallOptions(timeout=1800)


@contextmanager
def exchange(
    address: str, handler: str, batches: Sequence[pa.RecordBatch], opened: Callable[[], object] = lambda: None
) -> Iterator[flight.FlightStreamReader]:
    """Sends on a thread of its own, since the gateway stops reading while its answers go unread."""
    with flight.connect(f"grpc://{address}", generic_options=OWN_CONNECTION) as client:
        writer, reader = client.do_exchange(flight.FlightDescriptor.for_path(handler), LONGEST_CALL)

        def send() -> None:
            with suppress(pa.ArrowException, OSError):  # The reader gets the same failure.
                writer.begin(batches[0].schema)
                for batch in batches:
                    writer.write_batch(batch)
                writer.done_writing()

        opened()
        sender = threading.Thread(target=send)
        sender.start()
        try:
            yield reader
        finally:
            reader.cancel()
            sender.join()
            with suppress(pa.ArrowException, OSError):  # Left to the collector, it would print the call's failure.
                writer.close()


def ask(
    address: str, handler: str, batches: Sequence[pa.RecordBatch], opened: Callable[[], object] = lambda: None
) -> list[Any]:
    with exchange(address, handler, batches, opened) as reader:
        return reader.read_all().column(0).to_pylist()


def cancel(address: str, handler: str, batches: Sequence[pa.RecordBatch], seconds: float) -> None:
    with exchange(address, handler, batches):
        time.sleep(seconds)


def drop(address: str, handler: str, batches: Sequence[pa.RecordBatch], seconds: float) -> None:
    """Calls through a relay, which resets the gateway's connection without a word of gRPC."""
    host, port = address.split(":")
    with socket.create_server((host, 0)) as relay, socket.create_connection((host, int(port))) as far:
        far.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

        def serve() -> None:
            with relay.accept()[0] as near:
                threading.Thread(target=forward, args=(far, near), daemon=True).start()
                forward(near, far)

        threading.Thread(target=serve, daemon=True).start()
        with exchange(f"{host}:{relay.getsockname()[1]}", handler, batches):
            time.sleep(seconds)
            far.shutdown(socket.SHUT_RDWR)  # Wakes the relay's threads, which would keep it open.
            far.close()


def forward(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
