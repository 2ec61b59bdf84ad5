package dev.coppice.lib.pipeline.expression;

import java.util.ArrayList;
import java.util.List;

/**
 * Pike's machine: it follows every parse at once, in order of priority, and so reads each character once. With
 * {@code java.util.regex}, a request's text could cause backtracking without bound. Thread-safe.
 */
final class RegexMatcher {
    private enum Kind {
        CHARACTER,
        /** Goes on at {@code next}, and with less priority at {@code other}. */
        SPLIT,
        AT_START,
        AT_END,
        OPEN,
        CLOSE,
        MATCH
    }

    private static final class State {
        final int id;
        final Kind kind;
        State next = this;
        State other = this;
        /** The first and last code point of each range. */
        int[] ranges = {};

        State(int id, Kind kind) {
            this.id = id;
            this.kind = kind;
        }

        boolean accepts(int c) {
            for (int i = 0; i < ranges.length && ranges[i] <= c; i += 2) {
                if (c <= ranges[i + 1]) {
                    return true;
                }
            }
            return false;
        }
    }

    private final List<State> states = new ArrayList<>();
    private final State start;

    RegexMatcher(RegexNode root) {
        start = compile(root, add(Kind.MATCH));
    }

    private State compile(RegexNode node, State then) {
        return switch (node) {
            case RegexNode.Characters set -> {
                State state = add(Kind.CHARACTER, then);
                state.ranges = set.ranges().stream()
                        .flatMap(range -> List.of(range.first(), range.last()).stream())
                        .mapToInt(Integer::intValue)
                        .toArray();
                yield state;
            }
            case RegexNode.Anchor anchor -> add(anchor == RegexNode.Anchor.START ? Kind.AT_START : Kind.AT_END, then);
            case RegexNode.Capture capture -> add(Kind.OPEN, compile(capture.body(), add(Kind.CLOSE, then)));
            case RegexNode.Sequence sequence -> {
                State first = then;
                for (RegexNode part : sequence.parts().reversed()) {
                    first = compile(part, first);
                }
                yield first;
            }
            case RegexNode.Alternatives(List<RegexNode> choices) -> {
                State rest = compile(choices.getLast(), then);
                for (int i = choices.size() - 2; i >= 0; i--) {
                    State split = add(Kind.SPLIT, compile(choices.get(i), then));
                    split.other = rest;
                    rest = split;
                }
                yield rest;
            }
            case RegexNode.Repeat repeat -> {
                State split = add(Kind.SPLIT);
                State body = compile(repeat.body(), repeat.operator() == '?' ? then : split);
                split.next = repeat.lazy() ? then : body;
                split.other = repeat.lazy() ? body : then;
                yield repeat.operator() == '+' ? body : split;
            }
        };
    }

    private State add(Kind kind) {
        states.add(new State(states.size(), kind));
        return states.getLast();
    }

    private State add(Kind kind, State next) {
        State state = add(kind);
        state.next = next;
        return state;
    }

    /** The captured part of the first match, or the empty string. */
    String extract(String text) {
        int[] seenAt = new int[states.size()];
        Threads current = new Threads(seenAt, text.length());
        Threads following = new Threads(seenAt, text.length());
        boolean matched = false;
        int from = 0;
        int to = 0;
        int at = 0;
        while (true) {
            if (!matched) {
                current.add(start, at, 0, 0);
            }
            int c = at < text.length() ? text.codePointAt(at) : -1;
            int after = at + Character.charCount(c);
            for (int i = 0; i < current.size; i += 3) {
                State state = states.get(current.entries[i]);
                if (state.kind == Kind.MATCH) {
                    matched = true;
                    from = current.entries[i + 1];
                    to = current.entries[i + 2];
                    break;
                }
                if (state.accepts(c)) {
                    following.add(state.next, after, current.entries[i + 1], current.entries[i + 2]);
                }
            }
            if (c < 0 || (matched && following.size == 0)) {
                return text.substring(from, to);
            }
            Threads spent = current;
            current = following;
            following = spent;
            following.size = 0;
            at = after;
        }
    }

    /** The parses that wait at one position, best first: for each, its state and what it has captured. */
    private static final class Threads {
        /** By state, one more than the last position at which a parse reached it. */
        private final int[] seenAt;

        private final int end;
        final int[] entries;
        int size;

        Threads(int[] seenAt, int end) {
            this.seenAt = seenAt;
            this.end = end;
            entries = new int[3 * seenAt.length];
        }

        void add(State state, int at, int from, int to) {
            if (seenAt[state.id] == at + 1) {
                return;
            }
            seenAt[state.id] = at + 1;
            switch (state.kind) {
                case SPLIT -> {
                    add(state.next, at, from, to);
                    add(state.other, at, from, to);
                }
                case AT_START, AT_END -> {
                    if (at == (state.kind == Kind.AT_START ? 0 : end)) {
                        add(state.next, at, from, to);
                    }
                }
                case OPEN -> add(state.next, at, at, at);
                case CLOSE -> add(state.next, at, from, at);
                case CHARACTER, MATCH -> {
                    entries[size++] = state.id;
                    entries[size++] = from;
                    entries[size++] = to;
                }
            }
        }
    }
}
