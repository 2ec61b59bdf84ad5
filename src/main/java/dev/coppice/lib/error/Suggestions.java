package dev.coppice.lib.error;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/** Finds the name that a user probably meant. */
public final class Suggestions {
    private static final int LISTED = 20;

    private Suggestions() {}

    /** A sentence to append to an error: the nearest of {@code known}, or a list of them when none is near. */
    public static String hint(String given, Collection<String> known) {
        if (known.isEmpty()) {
            return "None exists.";
        }
        return nearest(given, known).map(name -> "Did you mean '" + name + "'?").orElseGet(() -> {
            String more = known.size() > LISTED ? ", and " + (known.size() - LISTED) + " more." : ".";
            return known.stream().limit(LISTED).collect(Collectors.joining(", ", "Known: ", more));
        });
    }

    private static Optional<String> nearest(String given, Collection<String> known) {
        String wanted = given.toLowerCase(Locale.ROOT);
        int allowed = Math.max(2, wanted.length() / 3);
        return known.stream()
                .filter(name -> Math.abs(name.length() - wanted.length()) <= allowed)
                .filter(name -> distance(wanted, name) <= allowed)
                .min(Comparator.<String>comparingInt(name -> distance(wanted, name))
                        .thenComparing(Comparator.naturalOrder()));
    }

    /** Levenshtein's edit distance. */
    private static int distance(String wanted, String name) {
        String other = name.toLowerCase(Locale.ROOT);
        int[] row = new int[other.length() + 1];
        for (int j = 0; j < row.length; j++) {
            row[j] = j;
        }
        for (int i = 1; i <= wanted.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j < row.length; j++) {
                int replaced = diagonal + (wanted.charAt(i - 1) == other.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[other.length()];
    }
}
