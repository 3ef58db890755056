"""Two clients of a Numaflow map server, for interfaces.py.

Like Numaflow, each keeps one stream open, with at most 500 messages in flight.
"""

import queue
import socket
import struct
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import grpc
import h2.config
import h2.connection
import h2.events
from pynumaflow.proto.mapper import map_pb2, map_pb2_grpc

IN_FLIGHT = 500
HANDSHAKE = map_pb2.MapRequest(handshake={"sot": True})
END_OF_BATCH = map_pb2.MapRequest(status={"eot": True})

# The part to time. It returns a function that decodes each message's one result.
Exchange = Callable[[], Callable[[], list[bytes]]]


def requests_for(values: list[bytes]) -> list[Any]:
    return [map_pb2.MapRequest(id=str(n), request={"keys": ["k"], "value": value}) for n, value in enumerate(values)]


def in_order(responses: Iterable[Any]) -> list[bytes]:
    values = {int(response.id): result.value for response in responses for result in response.results}
    return [values[n] for n in range(len(values))]


class StubClient:
    """pynumaflow's stubs on grpcio. For small messages, it is itself the limit."""

    def __init__(self, path: Path, mode: str = "unary") -> None:
        self.mode = mode
        self.channel = grpc.insecure_channel(f"unix://{path}")
        self.requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.requests.put(HANDSHAKE)
        self.responses = map_pb2_grpc.MapStub(self.channel).MapFn(iter(self.requests.get, None), wait_for_ready=True)
        next(self.responses)

    def prepare(self, values: list[bytes]) -> Exchange:
        requests = requests_for(values) + [END_OF_BATCH] * (self.mode == "batch")
        expected = len(requests) * (2 if self.mode == "stream" else 1)

        def run() -> Callable[[], list[bytes]]:
            received: list[Any] = []
            for n, request in enumerate(requests):
                if n >= IN_FLIGHT:
                    received.append(next(self.responses))
                self.requests.put(request)
            received += [next(self.responses) for _ in range(expected - len(received))]
            return lambda: in_order(received)

        return run


class SocketClient:
    """Small unary messages, encoded beforehand and written to the socket many at a time."""

    def __init__(self, path: Path) -> None:
        self.wire = socket.socket(socket.AF_UNIX)
        self.wire.connect(str(path))
        self.http = h2.connection.H2Connection(h2.config.H2Configuration(client_side=True))
        self.http.initiate_connection()
        target = {":method": "POST", ":scheme": "http", ":authority": "[::1]:50051", ":path": "/map.v1.Map/MapFn"}
        self.http.send_headers(1, [*target.items(), ("content-type", "application/grpc"), ("te", "trailers")])
        for stream in (None, 1):
            self.http.increment_flow_control_window(2_000_000_000, stream)
        self._converse([self._frame(HANDSHAKE)])

    def prepare(self, values: list[bytes]) -> Exchange:
        frames = [self._frame(request) for request in requests_for(values)]

        def run() -> Callable[[], list[bytes]]:
            received = self._converse(frames)
            return lambda: in_order(map(map_pb2.MapResponse.FromString, received))

        return run

    @staticmethod
    def _frame(request: Any) -> bytes:
        message: bytes = request.SerializeToString()
        return struct.pack(">BI", 0, len(message)) + message

    def _converse(self, frames: list[bytes]) -> list[bytes]:
        received: list[bytes] = []
        queued, unsent, unread = 0, b"", b""
        while len(received) < len(frames):
            unsent += b"".join(frames[queued : len(received) + IN_FLIGHT])
            queued = len(received) + IN_FLIGHT
            while size := min(len(unsent), self.http.local_flow_control_window(1), self.http.max_outbound_frame_size):
                self.http.send_data(1, unsent[:size])
                unsent = unsent[size:]
            self.wire.sendall(self.http.data_to_send())
            if not (data := self.wire.recv(1 << 20)):
                raise ConnectionError("the server closed the connection")
            events = self.http.receive_data(data)
            unread += b"".join(event.data for event in events if isinstance(event, h2.events.DataReceived))
            start = 0
            while (end := start + 5 + int.from_bytes(unread[start + 1 : start + 5])) <= len(unread):
                received.append(unread[start + 5 : end])
                start = end
            unread = unread[start:]
        return received
