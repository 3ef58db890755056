package io.infergate.api.model;

/**
 * A name in a text. Offsets count Unicode code points from 0, and the end is the first one after
 * the name.
 */
public record Entity(String entity, String label, float score, int startOffset, int endOffset) {}
