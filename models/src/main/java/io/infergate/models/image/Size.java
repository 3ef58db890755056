package io.infergate.models.image;

/** In pixels. */
public record Size(int width, int height) {}
