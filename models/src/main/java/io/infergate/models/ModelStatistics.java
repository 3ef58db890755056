package io.infergate.models;

import java.time.Duration;

/**
 * What one model has done since the start. Warming up does not count.
 *
 * @param images images that went through the network
 * @param texts texts that went through the network
 * @param batches calls of the engine
 * @param cacheHits requests answered from memory or disk, or by sharing work already under way
 * @param waiting inputs that are accepted and not yet answered
 * @param queueWait from arrival to the start of the batch, summed over those images and texts
 */
public record ModelStatistics(
    long images, long texts, long batches, long cacheHits, long waiting, Duration queueWait) {}
