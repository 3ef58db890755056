package io.infergate.models;

import org.jspecify.annotations.Nullable;

/**
 * One configured model.
 *
 * @param source a hub name such as {@code facebook/detr-resnet-50}, or a local folder
 * @param revision a commit, branch or tag on the hub; {@code main} if null
 * @param threshold the score above which a matcher's pair counts as a match; its architecture's if
 *     null
 * @param precision how much accuracy it may trade for speed
 * @param preload whether {@link ModelHost#preload} loads it, instead of its first use
 */
public record ModelSpec(
    String source,
    @Nullable String revision,
    @Nullable Double threshold,
    Precision precision,
    boolean preload) {}
