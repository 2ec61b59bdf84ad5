package dev.coppice.messages.predictionlog;

import dev.coppice.lib.storage.Location;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One pass over a log: it takes in what has been staged, deletes what has expired, and measures what has changed.
 *
 * @param folder for the files that it writes
 * @param label the name of the labels' column
 * @param keepFrom rows and labels from before this time, in microseconds, are left out of whatever it writes
 * @param rewriteBefore a file with anything from before this time is written again, even if nothing else has changed
 */
public record LogCompaction(
        Location folder,
        String label,
        Table rows,
        Table labels,
        long keepFrom,
        long rewriteBefore,
        List<LoggedVersion> versions,
        @Nullable Canary canary) {

    /** Parquet files, and the Arrow files that are to join them. Both are in the order in which they came. */
    public record Table(List<LogFile> parts, List<LogFile> staged) {
        public Stream<LogFile> all() {
            return Stream.concat(parts.stream(), staged.stream());
        }
    }

    /** The move whose two versions a rule compares by a metric. */
    public record Canary(long move, int main, int canary, String metric) {}

    /** All the Parquet files that the log now has, and the periods whose metrics have changed. */
    public record Done(List<LogFile> rows, List<LogFile> labels, List<PeriodMetrics> periods) {}
}
