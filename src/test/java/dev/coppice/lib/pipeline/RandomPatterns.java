package dev.coppice.lib.pipeline;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.pipeline.expression.ExpressionException;
import dev.coppice.lib.pipeline.expression.Regex;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Seeded regular expressions that are accepted, over so few letters that most texts can be parsed in several ways. */
final class RandomPatterns {
    private static final List<String> LETTERS = List.of("a", "a", "a", "b", "b", "1", "-", " ", "\n", "é", "日");
    private static final List<String> ATOMS =
            List.of("a", "a", "b", "ab", ".", "[ab]", "[^a]", "[ -1]", "\\w", "\\D", "\\s", "\\-", "[b-é]", "^", "$");
    private static final List<String> REPEATS =
            List.of("", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,3}", "{0,2}?", "{2,}");

    record Extraction(String pattern, int group) {
        String sql() {
            return "regexp_extract(s, '%s', %d)".formatted(pattern, group);
        }

        /** By {@code java.util.regex}, which backtracks, and shares no code with the three engines. */
        String of(String text) {
            Matcher matcher = Pattern.compile(pattern.replace("$", "\\z")).matcher(text);
            return matcher.find() ? requireNonNullElse(matcher.group(group), "") : "";
        }
    }

    private final Random random;

    RandomPatterns(long seed) {
        random = new Random(seed);
    }

    String text() {
        return Stream.generate(() -> pick(LETTERS)).limit(random.nextInt(9)).collect(Collectors.joining());
    }

    Extraction extraction() {
        while (true) {
            Extraction extraction = new Extraction(alternatives(2), random.nextInt(3));
            try {
                var _ = new Regex(extraction.pattern, (long) extraction.group);
                return extraction;
            } catch (ExpressionException _) {
                // Another is drawn.
            }
        }
    }

    private String alternatives(int depth) {
        return sequence(depth) + (random.nextInt(3) == 0 ? "|" + sequence(depth) : "");
    }

    private String sequence(int depth) {
        return Stream.generate(() -> atom(depth) + pick(REPEATS))
                .limit(1 + random.nextInt(3))
                .collect(Collectors.joining());
    }

    private String atom(int depth) {
        return depth > 0 && random.nextInt(3) == 0 ? "(" + alternatives(depth - 1) + ")" : pick(ATOMS);
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
