"""A Flight server that reads its input and answers NULL: what the client and the wire cost by themselves."""

import argparse
from typing import Any

import pyarrow as pa
from pyarrow import flight

SCHEMA = pa.schema([("output", pa.float32())])


class Idle(flight.FlightServerBase):
    def do_exchange(self, context: Any, descriptor: Any, reader: Any, writer: Any) -> None:
        writer.begin(SCHEMA)
        for chunk in reader:
            writer.write_batch(pa.record_batch([pa.nulls(chunk.data.num_rows, pa.float32())], schema=SCHEMA))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, required=True)
    Idle(f"grpc://127.0.0.1:{parser.parse_args().port}").serve()
