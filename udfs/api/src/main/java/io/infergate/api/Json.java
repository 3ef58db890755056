package io.infergate.api;

/** A JSON document as text: JSON in DuckDB, VARIANT in Databend, JSONB in RisingWave. */
public record Json(String text) {}
