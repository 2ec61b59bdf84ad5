package dev.coppice.lib.dataset;

import dev.coppice.lib.storage.Location;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a Parquet file that a Delta table has deleted. Its bitmap is either in a file or inline.
 *
 * @param path of the file, below the table's folder
 * @param inline the bitmap in the log's Z85
 * @param bytes the bitmap's length
 * @param rows how many it deletes
 */
public record DeletionVector(
        Location table,
        @Nullable String path,
        int offset,
        @Nullable String inline,
        int bytes,
        long rows) {}
