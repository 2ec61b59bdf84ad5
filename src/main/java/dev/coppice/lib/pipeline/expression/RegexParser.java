package dev.coppice.lib.pipeline.expression;

import dev.coppice.lib.pipeline.expression.RegexNode.Characters;
import dev.coppice.lib.pipeline.expression.RegexNode.Range;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the regular expressions on which RE2, cuDF and {@link RegexMatcher} agree, and refuses the others by name. All
 * three take the leftmost match, and of its parses the first by priority. That is well defined unless a repeated part
 * can match the empty string, or the extracted group is repeated.
 */
final class RegexParser {
    static final int MAX_SIZE = 500;
    private static final int MAX_NESTING = 32;

    private static final Pattern COUNT = Pattern.compile("\\{([0-9]{1,4})(,([0-9]{0,4}))?}");
    private static final int UNBOUNDED = -1;

    private static final Characters DIGITS = Characters.of('0', '9');
    private static final Characters WORD = Characters.union(
            List.of(new Range('0', '9'), new Range('A', 'Z'), new Range('_', '_'), new Range('a', 'z')));
    private static final Characters SPACE = Characters.union(List.of(new Range('\t', '\r'), new Range(' ', ' ')));

    private final String pattern;
    private final long wanted;
    private int at;
    private int groups;
    private int nesting;

    private RegexParser(String pattern, long wanted) {
        this.pattern = pattern;
        this.wanted = wanted;
    }

    /** The tree in which only this group is captured. Group 0 is the whole match. */
    static RegexNode parse(String pattern, long group) {
        RegexParser parser = new RegexParser(pattern, group);
        RegexNode root = parser.whole();
        if (group < 0 || group > parser.groups) {
            throw new ExpressionException("the pattern has no group %d. Give one from 0, the whole match, to %d."
                    .formatted(group, parser.groups));
        }
        return group == 0 ? new RegexNode.Capture(root) : root;
    }

    static int groups(String pattern) {
        RegexParser parser = new RegexParser(pattern, 0);
        var _ = parser.whole();
        return parser.groups;
    }

    private RegexNode whole() {
        RegexNode root = alternatives();
        if (at < pattern.length()) {
            throw refused(at, "a ')' that closes nothing", "Write \\) for the character.");
        }
        return root;
    }

    private RegexNode alternatives() {
        List<RegexNode> choices = new ArrayList<>();
        int size = -1;
        do {
            choices.add(sequence());
            size = checked(size + 1L + choices.getLast().size());
        } while (take("|"));
        return choices.size() == 1 ? choices.getFirst() : new RegexNode.Alternatives(List.copyOf(choices));
    }

    private RegexNode sequence() {
        List<RegexNode> parts = new ArrayList<>();
        int size = 0;
        while (at < pattern.length() && !sees("|") && !sees(")")) {
            parts.add(repeated(atom()));
            size = checked((long) size + parts.getLast().size());
        }
        if (parts.isEmpty()) {
            throw refused(at, "an empty group or alternative", "Make the rest optional with '?'.");
        }
        return new RegexNode.Sequence(List.copyOf(parts));
    }

    private RegexNode atom() {
        int start = at;
        int c = next();
        return switch (c) {
            case '(' -> group(start);
            case '[' -> set(start);
            case '.' -> Characters.of('\n', '\n').complement();
            case '^' -> RegexNode.Anchor.START;
            case '$' -> RegexNode.Anchor.END;
            case '\\' -> escape(start);
            case '*', '+', '?', '{' ->
                throw refused(
                        start,
                        "a '%c' that repeats nothing".formatted(c),
                        "Write \\%c for the character.".formatted(c));
            default -> Characters.of(c, c);
        };
    }

    private RegexNode group(int start) {
        boolean counts = !take("?:");
        if (counts && sees("?")) {
            if (sees("?=") || sees("?!") || sees("?<=") || sees("?<!")) {
                throw refused(start, "a lookahead or lookbehind", "Match that text outside the group.");
            }
            throw sees("?<") || sees("?P") || sees("?>")
                    ? refused(start, "a named or atomic group", "Use a plain one.")
                    : refused(start, "a flag", "To ignore case, match lower(text).");
        }
        if (++nesting > MAX_NESTING) {
            throw refused(start, "groups nested more than " + MAX_NESTING + " deep", "Simplify it.");
        }
        boolean extracted = counts && ++groups == wanted;
        RegexNode body = alternatives();
        if (!take(")")) {
            throw refused(start, "a '(' that is never closed", "Write \\( for the character.");
        }
        nesting--;
        return extracted ? new RegexNode.Capture(body) : body;
    }

    private RegexNode repeated(RegexNode body) {
        int start = at;
        int least = sees("+") ? 1 : 0;
        int most = sees("?") ? 1 : UNBOUNDED;
        if (sees("{")) {
            Matcher count = COUNT.matcher(pattern).region(at, pattern.length());
            if (!count.lookingAt()) {
                throw refused(start, "a '{' that is no count such as {2} or {2,5}", "Write \\{ for the character.");
            }
            least = Integer.parseInt(count.group(1));
            most = count.group(2) == null
                    ? least
                    : count.group(3).isEmpty() ? UNBOUNDED : Integer.parseInt(count.group(3));
            at = count.end();
        } else if (!take("*") && !take("+") && !take("?")) {
            return body;
        }
        boolean lazy = take("?");
        if (sees("+")) {
            throw refused(start, "a possessive repetition", "Remove the '+'.");
        }
        if (most != UNBOUNDED && most < Math.max(1, least)) {
            throw refused(start, "a count whose end is 0, or below its start", "Correct it.");
        }
        if (body.matchesEmpty()) {
            throw refused(start, "a repetition of what can match the empty string", "Make that part take a character.");
        }
        if (most != 1 && body.captures()) {
            throw refused(start, "a repetition of the group that is extracted", "Put the repetition inside the group.");
        }
        var _ = checked((long) body.size() * Math.max(least, most));
        return expanded(body, least, most, lazy);
    }

    /** A count is written out, so that no engine's own way of doing that matters. */
    private static RegexNode expanded(RegexNode body, int least, int most, boolean lazy) {
        List<RegexNode> parts = new ArrayList<>(Collections.nCopies(least, body));
        if (most == UNBOUNDED) {
            if (least > 0) {
                parts.removeLast();
            }
            parts.add(new RegexNode.Repeat(body, least > 0 ? '+' : '*', lazy));
        } else if (most > least) {
            RegexNode rest = new RegexNode.Repeat(body, '?', lazy);
            for (int i = least + 1; i < most; i++) {
                rest = new RegexNode.Repeat(new RegexNode.Sequence(List.of(body, rest)), '?', lazy);
            }
            parts.add(rest);
        }
        return new RegexNode.Sequence(List.copyOf(parts));
    }

    private RegexNode set(int start) {
        boolean negated = take("^");
        List<Range> ranges = new ArrayList<>();
        while (!take("]")) {
            int from = at;
            Characters first = member(start);
            if (!sees("-]") && take("-")) {
                Characters last = member(start);
                if (!isOne(first) || !isOne(last) || only(last) < only(first)) {
                    throw refused(
                            from,
                            "a range that does not run from one character up to another",
                            "Write \\- for a hyphen.");
                }
                ranges.add(new Range(only(first), only(last)));
            } else {
                ranges.addAll(first.ranges());
            }
        }
        Characters listed = Characters.union(ranges);
        Characters set = negated ? listed.complement() : listed;
        if (ranges.isEmpty() || set.ranges().isEmpty()) {
            throw refused(start, "an empty class", "Write \\] for a bracket.");
        }
        return set;
    }

    private Characters member(int start) {
        if (at == pattern.length()) {
            throw refused(start, "a '[' that is never closed", "Write \\[ for the character.");
        }
        if (sees("[") || sees("&&")) {
            throw refused(
                    at,
                    "a POSIX class, or a class within a class",
                    "List the characters, and write \\[ for a bracket.");
        }
        int c = next();
        return c == '\\' ? escape(at - 1) : Characters.of(c, c);
    }

    private Characters escape(int start) {
        if (at == pattern.length()) {
            throw refused(start, "a backslash at its end", "Double it.");
        }
        int c = next();
        return switch (c) {
            case 'd' -> DIGITS;
            case 'D' -> DIGITS.complement();
            case 'w' -> WORD;
            case 'W' -> WORD.complement();
            case 's' -> SPACE;
            case 'S' -> SPACE.complement();
            case 't' -> Characters.of('\t', '\t');
            case 'n' -> Characters.of('\n', '\n');
            case 'r' -> Characters.of('\r', '\r');
            case 'b', 'B' -> throw refused(start, "a word boundary", "Match (?:^|\\W) or (?:\\W|$) instead.");
            case 'p', 'P' -> throw refused(start, "a Unicode class", "List the characters or their ranges.");
            default -> {
                if (Character.isLetterOrDigit(c)) {
                    throw Character.isDigit(c)
                            ? refused(start, "a backreference", "Extract both parts and compare them.")
                            : refused(
                                    start,
                                    "the escape \\" + Character.toString(c),
                                    "Write the character itself, or ^ or $.");
                }
                yield Characters.of(c, c);
            }
        };
    }

    private static boolean isOne(Characters set) {
        return set.ranges().size() == 1 && only(set) == set.ranges().getFirst().last();
    }

    private static int only(Characters set) {
        return set.ranges().getFirst().first();
    }

    private int next() {
        int c = pattern.codePointAt(at);
        if (Character.getType(c) == Character.SURROGATE) {
            throw refused(at, "half of a surrogate pair", "Remove it.");
        }
        at += Character.charCount(c);
        return c;
    }

    private boolean sees(String text) {
        return pattern.startsWith(text, at);
    }

    private boolean take(String text) {
        boolean found = sees(text);
        at += found ? text.length() : 0;
        return found;
    }

    private static int checked(long size) {
        if (size > MAX_SIZE) {
            throw new ExpressionException("the pattern has more than " + MAX_SIZE
                    + " characters and operators once its counts are written out. Use + or * for a long count.");
        }
        return (int) size;
    }

    private ExpressionException refused(int index, String what, String fix) {
        return new ExpressionException("the pattern cannot have %s, at its character %d. %s"
                .formatted(what, pattern.codePointCount(0, index) + 1, fix));
    }
}
