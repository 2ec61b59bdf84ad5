package dev.coppice.service.retention;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a rule has removed, or in a dry run would remove. Each list has at most its first thousand entries.
 *
 * @param kept what is old enough, but in use
 */
public record RetentionReport(
        boolean dryRun, RetentionCounts counts, List<String> versions, List<String> jobs, List<KeptItem> kept) {
    private static final int LISTED = 1000;

    public record RetentionCounts(int versions, int jobs, long changes, int kept) {}

    /** A version or a job, and why it stays. */
    public record KeptItem(
            @Nullable String version, @Nullable String job, String reason) {}

    static RetentionReport of(
            boolean dryRun, List<String> versions, List<String> jobs, long changes, List<KeptItem> kept) {
        return new RetentionReport(
                dryRun,
                new RetentionCounts(versions.size(), jobs.size(), changes, kept.size()),
                versions.stream().limit(LISTED).toList(),
                jobs.stream().limit(LISTED).toList(),
                kept.stream().limit(LISTED).toList());
    }
}
