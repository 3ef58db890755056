package io.infergate.models.schedule;

import io.infergate.models.engine.Row;
import java.util.function.Function;

/** An input that is ready for its network, and the way from the network's output to its result. */
public record Prepared<O>(Row row, Function<float[], O> finish) {}
