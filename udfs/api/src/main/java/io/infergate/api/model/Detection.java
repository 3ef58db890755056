package io.infergate.api.model;

/** An object and its box, in pixels of the upright image. A box may reach past the edges. */
public record Detection(
    String objectName, float confidenceScore, float xMin, float yMin, float xMax, float yMax) {}
