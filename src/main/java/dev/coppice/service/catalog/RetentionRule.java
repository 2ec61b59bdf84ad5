package dev.coppice.service.catalog;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.error.Checks;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is old enough to be removed. A part that is left out removes nothing. This is a stored format. */
public record RetentionRule(
        @Nullable VersionRetention versions,
        @Nullable JobRetention jobs,
        @Nullable ChangeRetention changes) {
    private static final int MAX_DAYS = 36_500;
    private static final int MAX_PATTERNS = 100;

    /**
     * Which versions are removed.
     *
     * @param keepLast how many of each model's newest versions stay, however old; 1 by default
     * @param idleDays for how long a version must have had no request; 30 by default
     * @param models the models that it is for, as names in which a star is any text; all by default
     * @param except models that it is not for, in the same form
     */
    public record VersionRetention(
            Integer olderThanDays,
            @Nullable Integer keepLast,
            @Nullable Integer idleDays,
            @Nullable List<String> models,
            @Nullable List<String> except) {
        public VersionRetention {
            checkDays(olderThanDays, "versions.olderThanDays", 0);
            keepLast = requireNonNullElse(keepLast, 1);
            Checks.positive(keepLast, "versions.keepLast");
            idleDays = requireNonNullElse(idleDays, 30);
            checkDays(idleDays, "versions.idleDays", 1);
            Checks.that(
                    models == null || !models.isEmpty(),
                    "'versions.models' is empty. Leave it out to mean all models.");
            checkPatterns(models, "versions.models");
            checkPatterns(except, "versions.except");
        }

        public boolean covers(String model) {
            return (models == null || matches(models, model)) && (except == null || !matches(except, model));
        }
    }

    /** {@code keepLast} is how many of the newest ended jobs stay, however old; none by default. */
    public record JobRetention(
            Integer olderThanDays, @Nullable Integer keepLast) {
        public JobRetention {
            checkDays(olderThanDays, "jobs.olderThanDays", 0);
            Checks.that(keepLast == null || keepLast >= 0, "'jobs.keepLast' must be at least 0.");
        }
    }

    /** For the change log. It keeps a day at least, so that a removal cannot take its own record with it. */
    public record ChangeRetention(Integer olderThanDays) {
        public ChangeRetention {
            checkDays(olderThanDays, "changes.olderThanDays", 1);
        }
    }

    private static void checkDays(@Nullable Integer days, String field, int least) {
        Checks.that(
                days != null && days >= least && days <= MAX_DAYS,
                "'%s' is required, as a whole number from %d to %d.".formatted(field, least, MAX_DAYS));
    }

    private static void checkPatterns(@Nullable List<String> patterns, String field) {
        if (patterns != null) {
            Checks.that(patterns.size() <= MAX_PATTERNS, "'%s' may list %d names.".formatted(field, MAX_PATTERNS));
            for (String pattern : patterns) {
                Checks.that(
                        pattern.matches("[\\w.*-]{1,128}")
                                && pattern.chars().filter(c -> c == '*').count() <= 2,
                        "Cannot use '%s' in '%s': write a model's name, with at most two stars."
                                .formatted(pattern, field));
            }
        }
    }

    private static boolean matches(List<String> patterns, String model) {
        return patterns.stream()
                .anyMatch(pattern -> model.matches(pattern.replace(".", "\\.").replace("*", ".*")));
    }
}
