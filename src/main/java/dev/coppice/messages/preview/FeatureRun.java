package dev.coppice.messages.preview;

import dev.coppice.lib.table.Column;
import java.util.List;

/**
 * The features that a training job would choose.
 *
 * @param warnings the job's, among which is one for each column that it leaves out of its own accord
 * @param exact false if the steps were fitted, and the categories counted, on only some of the rows
 */
public record FeatureRun(List<Column> features, List<String> warnings, boolean exact) {}
