package dev.coppice.executor.profile;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.forest.engine.GpuStatus.State;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.Values;
import dev.coppice.messages.profile.ColumnProfile;
import dev.coppice.messages.profile.ProfileRequest;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.datasketches.common.ArrayOfStringsSerDe;
import org.apache.datasketches.hash.MurmurHash3;
import org.jspecify.annotations.Nullable;

/** The summary of a column of strings. */
final class TextSummary implements ColumnSummary {
    /** A longer value is counted by this much of it and a hash of all, so that memory does not grow with the text. */
    private static final int KEPT_CHARS = 100;

    private static final String CUT = "\u2026";

    private final Column column;
    private final ValueSketch<String> values;
    private long count;
    private @Nullable String min;
    private @Nullable String max;

    TextSummary(Column column, SketchSize size) {
        this.column = column;
        this.values = new ValueSketch<>(new ArrayOfStringsSerDe(), size.textSlots(), size.distinctBits(), (_, _) -> {});
    }

    @Override
    public void add(Values column, int[] rows) {
        @Nullable String[] texts = ((Values.Strings) column).values();
        for (int row : rows) {
            String text = texts[row];
            if (text != null) {
                String key = key(text);
                count++;
                widen(key);
                values.add(key, 1);
            }
        }
    }

    @Override
    public void addCounted(Values column, long[] counts) {
        @Nullable String[] texts = ((Values.Strings) column).values();
        long rows = LongStream.of(counts).sum();
        boolean many = values.overflows(counts.length);
        long rare = many ? values.startBatch(rows) : 0;
        count += rows;
        for (int i = 0; i < counts.length; i++) {
            String key = key(requireNonNull(texts[i]));
            widen(key);
            if (many) {
                values.addToBatch(key, counts[i], rare);
            } else {
                values.add(key, counts[i]);
            }
        }
    }

    private static String key(String text) {
        return text.length() <= KEPT_CHARS
                ? text
                : start(text) + Arrays.toString(MurmurHash3.hash(text.toCharArray(), 0));
    }

    private void widen(@Nullable String key) {
        if (key != null) {
            min = min == null || key.compareTo(min) < 0 ? key : min;
            max = max == null || key.compareTo(max) > 0 ? key : max;
        }
    }

    /** The start of a text, cut so that it never ends in half a surrogate pair. */
    private static String start(String text) {
        return text.substring(0, Character.isHighSurrogate(text.charAt(KEPT_CHARS - 1)) ? KEPT_CHARS + 1 : KEPT_CHARS);
    }

    private static String shown(String key) {
        return key.length() <= KEPT_CHARS ? key : start(key) + CUT;
    }

    @Override
    public State state() {
        return new State(count, min, max, Moments.NONE, values.state(), null);
    }

    @Override
    public void merge(State other) {
        count += other.count();
        widen(other.min());
        widen(other.max());
        values.merge(other.values());
    }

    @Override
    public ColumnProfile profile(long rows, ProfileRequest request) {
        return new ColumnProfile(
                column.name(),
                column.type(),
                count,
                rows - count,
                null,
                min == null ? null : shown(min),
                max == null ? null : shown(max),
                null,
                null,
                null,
                Math.min(count, values.distinct()),
                values.commonest(ColumnSummary.top(request)).stream()
                        .map(each -> new ColumnProfile.Frequent(shown(each.value()), each.count()))
                        .toList(),
                null,
                values.isExact() ? List.of() : List.of("distinct", "top"));
    }
}
