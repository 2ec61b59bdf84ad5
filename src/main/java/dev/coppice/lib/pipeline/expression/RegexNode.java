package dev.coppice.lib.pipeline.expression;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A parsed regular expression, in the few forms that every engine has and reads alike. */
sealed interface RegexNode {
    /** The code points from {@code first} to {@code last}. */
    record Range(int first, int last) {}

    /** One code point of these ranges, which are in order and apart. */
    record Characters(List<Range> ranges) implements RegexNode {
        static Characters of(int first, int last) {
            return new Characters(List.of(new Range(first, last)));
        }

        static Characters union(List<Range> ranges) {
            List<Range> merged = new ArrayList<>();
            for (Range range : ranges.stream()
                    .sorted(Comparator.comparingInt(Range::first))
                    .toList()) {
                if (merged.isEmpty() || range.first > merged.getLast().last + 1) {
                    merged.add(range);
                } else {
                    Range before = merged.removeLast();
                    merged.add(new Range(before.first, Math.max(before.last, range.last)));
                }
            }
            return new Characters(List.copyOf(merged));
        }

        Characters complement() {
            List<Range> others = new ArrayList<>();
            int next = 0;
            for (Range range : ranges) {
                if (range.first > next) {
                    others.add(new Range(next, range.first - 1));
                }
                next = range.last + 1;
            }
            if (next <= Character.MAX_CODE_POINT) {
                others.add(new Range(next, Character.MAX_CODE_POINT));
            }
            return new Characters(List.copyOf(others));
        }
    }

    /** The start or the end of the whole text, and never of a line. */
    enum Anchor implements RegexNode {
        START,
        END
    }

    record Sequence(List<RegexNode> parts) implements RegexNode {}

    /** The first that leads to a match wins. */
    record Alternatives(List<RegexNode> choices) implements RegexNode {}

    /** {@code *}, {@code +} or {@code ?}, of a body that cannot match the empty string. */
    record Repeat(RegexNode body, char operator, boolean lazy) implements RegexNode {}

    /** The one group that is extracted. It is matched at most once. */
    record Capture(RegexNode body) implements RegexNode {}

    default List<RegexNode> children() {
        return switch (this) {
            case Characters _, Anchor _ -> List.of();
            case Sequence sequence -> sequence.parts;
            case Alternatives alternatives -> alternatives.choices;
            case Repeat repeat -> List.of(repeat.body);
            case Capture capture -> List.of(capture.body);
        };
    }

    /** The characters, anchors and choices in it, with which the work for each character of a text grows. */
    default int size() {
        int own = this instanceof Sequence ? 0 : this instanceof Alternatives all ? all.choices.size() - 1 : 1;
        return own + children().stream().mapToInt(RegexNode::size).sum();
    }

    default boolean matchesEmpty() {
        return switch (this) {
            case Characters _ -> false;
            case Repeat repeat -> repeat.operator != '+';
            case Alternatives alternatives -> alternatives.choices.stream().anyMatch(RegexNode::matchesEmpty);
            case Anchor _, Sequence _, Capture _ -> children().stream().allMatch(RegexNode::matchesEmpty);
        };
    }

    default boolean captures() {
        return this instanceof Capture || children().stream().anyMatch(RegexNode::captures);
    }
}
