package dev.coppice.service.catalog;

import org.jspecify.annotations.Nullable;

/**
 * An alias's log, as the catalog has it.
 *
 * @param id never used again, so that rows which were on their way to a deleted log reach no later one
 * @param revision grows with each change of its compacted files
 * @param lastError why its last pass failed, if it did
 */
public record PredictionLog(
        long id,
        String model,
        String alias,
        String dataset,
        LogSettings settings,
        long revision,
        long flushesAsked,
        long flushesDone,
        long loggedRows,
        long droppedRows,
        @Nullable String lastError) {}
