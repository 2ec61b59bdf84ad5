package dev.coppice.lib.pipeline.steps;

import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lengths of time as a step gives them: {@code "7 days"}, {@code "36 hours"} or {@code "90s"}. */
public final class Durations {
    private static final Pattern FORM = Pattern.compile(
            "([0-9]{1,7}) ?(s|m|h|d|w|seconds?|minutes?|hours?|days?|weeks?)", Pattern.CASE_INSENSITIVE);

    private Durations() {}

    public static long micros(String text, String place) {
        Matcher parts = FORM.matcher(text.strip());
        if (!parts.matches()) {
            throw StepFields.invalid(
                    place, "it must be a whole number of seconds, minutes, hours, days or weeks, such as \"7 days\".");
        }
        long count = Long.parseLong(parts.group(1));
        return switch (Character.toLowerCase(parts.group(2).charAt(0))) {
            case 's' -> TimeUnit.SECONDS.toMicros(count);
            case 'm' -> TimeUnit.MINUTES.toMicros(count);
            case 'h' -> TimeUnit.HOURS.toMicros(count);
            case 'd' -> TimeUnit.DAYS.toMicros(count);
            default -> TimeUnit.DAYS.toMicros(7 * count);
        };
    }
}
