package io.infergate.gateway.function;

/**
 * What a function declares about itself.
 *
 * @param lane where it runs; functions derived from it share the lane, and so its limits
 */
public record Traits(boolean deterministic, boolean seesNulls, Lane lane) {}
