package io.infergate.models.architecture;

import io.infergate.models.graph.Graph;
import io.infergate.models.schedule.Prepared;
import java.util.function.Function;

/**
 * One way through a model, such as a matcher's image tower.
 *
 * @param preparation turns an input into a row, and says how to read the output
 * @param definition the layers
 * @param batchRows the most rows that are worth running together
 */
public record Network<I, O>(
    Function<I, Prepared<O>> preparation, Graph.Definition definition, int batchRows) {}
