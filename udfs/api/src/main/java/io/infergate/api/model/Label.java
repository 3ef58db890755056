package io.infergate.api.model;

/** One of a classifier's labels, with its probability. */
public record Label(String label, float score) {}
