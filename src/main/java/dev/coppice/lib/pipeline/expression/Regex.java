package dev.coppice.lib.pipeline.expression;

import static java.util.stream.Collectors.joining;

import dev.coppice.lib.pipeline.expression.RegexNode.Characters;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A checked pattern with one group to extract. No engine sees the user's own text: each is given the parsed tree in its
 * syntax, with every class listed and every count written out.
 */
public final class Regex {
    private static final int LAST_ASCII = 127;

    private final RegexNode root;
    private final RegexMatcher matcher;
    private final String re2;

    /** With no {@code group} it extracts the first, or the whole match if the pattern has none. */
    public Regex(String pattern, @Nullable Long group) {
        root = RegexParser.parse(pattern, group == null ? Math.min(1, RegexParser.groups(pattern)) : group);
        matcher = new RegexMatcher(root);
        re2 = write(root, "\\z", Regex::re2Class);
    }

    /** The group in the first match, or the empty string. */
    public String extract(String text) {
        return matcher.extract(text);
    }

    /** About how many instructions an engine makes of it. */
    public int size() {
        return root.size();
    }

    /** For DuckDB. The group is number 1. */
    public String forRe2() {
        return re2;
    }

    /** Empty if it names NUL or a character beyond ASCII, which cuDF's Java binding does not pass on as they are. */
    public Optional<String> forCudf() {
        return isAscii(root) ? Optional.of(write(root, "\\Z", Regex::cudfClass)) : Optional.empty();
    }

    private static String write(RegexNode node, String end, Function<Characters, String> classes) {
        List<String> parts = node.children().stream()
                .map(child -> write(child, end, classes))
                .toList();
        return switch (node) {
            case Characters set -> classes.apply(set);
            case RegexNode.Anchor anchor -> anchor == RegexNode.Anchor.START ? "\\A" : end;
            case RegexNode.Sequence _ -> String.join("", parts);
            case RegexNode.Alternatives _ -> "(?:" + String.join("|", parts) + ")";
            case RegexNode.Repeat repeat ->
                "(?:" + parts.getFirst() + ")" + repeat.operator() + (repeat.lazy() ? "?" : "");
            case RegexNode.Capture _ -> "(" + parts.getFirst() + ")";
        };
    }

    private static String re2Class(Characters set) {
        return set.ranges().stream()
                .map(range -> "\\x{%x}-\\x{%x}".formatted(range.first(), range.last()))
                .collect(joining("", "[", "]"));
    }

    /** cuDF does not read an escape as the end of a range, so each character is listed. */
    private static String cudfClass(Characters set) {
        return listed(set).ranges().stream()
                .flatMapToInt(range -> IntStream.rangeClosed(range.first(), range.last()))
                .mapToObj("\\x%02x"::formatted)
                .collect(joining("", listed(set).equals(set) ? "[" : "[^", "]"));
    }

    /** What a class lists: its members, or if they run to the last code point, the others. */
    private static Characters listed(Characters set) {
        return set.ranges().getLast().last() == Character.MAX_CODE_POINT ? set.complement() : set;
    }

    private static boolean isAscii(RegexNode node) {
        if (node instanceof Characters set) {
            List<RegexNode.Range> ranges = listed(set).ranges();
            return !ranges.isEmpty()
                    && ranges.getFirst().first() > 0
                    && ranges.getLast().last() <= LAST_ASCII;
        }
        return node.children().stream().allMatch(Regex::isAscii);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Regex regex && re2.equals(regex.re2);
    }

    @Override
    public int hashCode() {
        return re2.hashCode();
    }
}
