package dev.coppice.messages.predictionlog;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.storage.Location;

/**
 * Labels that are to be read from a table, and written to {@code target} for a log.
 *
 * @param id the table's column of ids, as {@code label} is that of the labels
 * @param column the log's name for its labels
 * @param received in microseconds
 */
public record LabelImport(
        Snapshot table,
        String id,
        String label,
        LoggedVersion version,
        String column,
        long received,
        Location target) {}
