"""Makes a gateway's functions into Spark functions, served by a list of replicas."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import pyarrow as pa
from pyarrow import flight
from pyspark import TaskContext
from pyspark.sql import Column
from pyspark.sql.functions import arrow_udf, col, struct  # type: ignore[attr-defined]  # Not in the stubs.
from pyspark.sql.pandas.types import from_arrow_type, to_arrow_type

# Any other error is the call's own, and would be the same on every replica.
REPLICA_FAULTS = (flight.FlightUnavailableError, flight.FlightCancelledError)
# Pings notice a machine that has vanished, without putting a deadline on slow work.
KEEPALIVE = [
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
]


@dataclass(frozen=True)
class Gateways:
    """Replicas with the same functions, at addresses such as grpc://host:8815."""

    addresses: Sequence[str]
    token: str | None = field(default=None, repr=False)
    # How long to keep trying while no replica answers.
    patience_seconds: float = 60

    def call(self, handler: str, *arguments: Column | str) -> Column:
        """A column of results. For a function that returns rows, each is an array, for `inline` or `explode`."""
        descriptor = flight.FlightDescriptor.for_path(handler)
        info = Failover(self, 0).run(lambda client, options: client.get_flight_info(descriptor, options))
        result_type = from_arrow_type(info.schema.types[-1])

        def answer_partition(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
            task = TaskContext.get()
            assert task is not None
            replicas = Failover(self, task.partitionId())
            for batch in batches:
                results = exchange(replicas, handler, pa.RecordBatch.from_struct_array(batch))
                yield results.cast(to_arrow_type(result_type))

        columns = [col(each) if isinstance(each, str) else each for each in arguments]
        # Spark may evaluate a deterministic function twice, such as for a filter on its result.
        function = arrow_udf(answer_partition, result_type).asNondeterministic()
        return function(struct(*(column.alias(f"arg{n}") for n, column in enumerate(columns))))


class Failover:
    """Stays with one replica until it fails, and then moves to the next."""

    def __init__(self, gateways: Gateways, first: int) -> None:
        self.gateways = gateways
        self.turn = first
        headers = [(b"authorization", f"Bearer {gateways.token}".encode())] if gateways.token else []
        self.options = flight.FlightCallOptions(headers=headers)

    def run[T](self, request: Callable[[flight.FlightClient, flight.FlightCallOptions], T]) -> T:
        addresses = self.gateways.addresses
        deadline = None
        while True:
            for _ in addresses:
                address = addresses[self.turn % len(addresses)]
                try:
                    with flight.connect(address, generic_options=KEEPALIVE) as client:
                        return request(client, self.options)
                except REPLICA_FAULTS as error:
                    logging.warning("%s failed: %s", address, error)
                    self.turn += 1
            deadline = deadline or time.monotonic() + self.gateways.patience_seconds
            if time.monotonic() >= deadline:
                raise ConnectionError(f"no replica answers: {', '.join(addresses)}")
            time.sleep(1)


def exchange(replicas: Failover, handler: str, arguments: pa.RecordBatch) -> pa.Array:
    """A result for each row. Nothing is kept of an answer that breaks off, so a retry repeats no row."""

    def request(client: flight.FlightClient, options: flight.FlightCallOptions) -> pa.Array:
        writer, reader = client.do_exchange(flight.FlightDescriptor.for_path(handler), options)
        with writer:
            writer.begin(arguments.schema)
            writer.write_batch(arguments)
            writer.done_writing()
            return reader.read_all().column(0).combine_chunks()

    return replicas.run(request)
