"""pyarrow and Databend's Python SDK call the gateway, with no special headers."""

from contextlib import suppress

import pyarrow as pa
import pytest
from databend_udf.client import UDFClient
from harness import PHOTOS, close_to
from pyarrow import flight


def exchange(address, name, *columns, headers=None):
    options = flight.FlightCallOptions(headers=[(k.encode(), v.encode()) for k, v in (headers or {}).items()])
    table = pa.table(list(columns), names=[f"c{n}" for n in range(len(columns))])
    with flight.connect(f"grpc://{address}") as client:
        writer, reader = client.do_exchange(flight.FlightDescriptor.for_path(name), options)
        with suppress(pa.ArrowException, OSError):  # A refusal may come first, and the reader reports it.
            writer.begin(table.schema)
            writer.write_table(table)
            writer.done_writing()
        return reader.read_all().column(0).to_pylist()


def test_udf_client(address, expected):
    host, port = address.split(":")
    client = UDFClient(host, int(port))
    assert client.health_check()
    assert client.echo("猫") == "猫"
    assert client.call_function_batch("plus_int", a=[1, None], b=[2, 3]) == [3, None]
    found = client.call_function("objects_inference", [photo.read_bytes() for photo in PHOTOS])
    assert [{"img_id": n} | row for n, rows in enumerate(found, start=1) for row in rows] == close_to(
        expected["objects"]
    )


def test_pyarrow(address):
    assert exchange(address, "plus_int", [1, 2], [3, None]) == [4, None]
    with flight.connect(f"grpc://{address}") as client:
        handlers = [info.descriptor.path[0].decode() for info in client.list_flights()]
    assert {"is_match", "is_match/3", "try_objects_inference", "celsius"} <= set(handlers)


@pytest.mark.parametrize(
    ("name", "columns", "message"),
    [
        ("plus_one", [[1]], "there is no function named 'plus_one'"),
        ("plus_int", [[1]], "plus_int takes 2 arguments but got 1"),
        ("plus_int", [[1], ["x"]], r"argument 2 \(b\) of plus_int must be INT, but is Utf8"),
        ("image_embedding", [[PHOTOS[0].read_bytes()[:9000]]], "image_embedding failed on row 1: "),
    ],
)
def test_a_mistake_gets_one_clear_message_and_the_server_goes_on(address, name, columns, message):
    with pytest.raises(pa.ArrowException, match=message) as failure:
        exchange(address, name, *columns)
    assert "\tat " not in str(failure.value)
    assert exchange(address, "plus_int", [1], [2]) == [3]
