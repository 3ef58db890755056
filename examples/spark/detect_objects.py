"""Writes a row for each object in a folder of photos, as Parquet."""

import argparse
import os

from gateways import Gateways
from pyspark.sql import SparkSession
from pyspark.sql.functions import inline


def detect_objects(spark: SparkSession, gateways: Gateways, photos: str, output: str) -> None:
    # A batch is what one message holds, and what is sent again when a replica fails.
    spark.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", 64)
    files = spark.read.format("binaryFile").load(photos)
    files.select("path", inline(gateways.call("objects_inference", "content"))).write.parquet(output)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos")
    parser.add_argument("output")
    parser.add_argument("replicas", nargs="+", metavar="grpc://HOST:PORT")
    options = parser.parse_args()
    replicas = Gateways(options.replicas, os.environ.get("INFERGATE_AUTH_TOKEN"))
    detect_objects(SparkSession.builder.getOrCreate(), replicas, options.photos, options.output)
