package io.infergate.api.model;

import org.jspecify.annotations.Nullable;

/** An image's upright size or, if it cannot be decoded, why not. The format is null if unknown. */
public record ImageInfo(
    @Nullable String format,
    @Nullable Integer width,
    @Nullable Integer height,
    @Nullable String error) {}
