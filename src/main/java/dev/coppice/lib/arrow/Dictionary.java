package dev.coppice.lib.arrow;

import dev.coppice.lib.arrow.SchemaLayout.Position;
import dev.coppice.lib.table.Values;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The entries of one dictionary. They are decoded when a column first needs them. */
final class Dictionary {
    private final CheckedInput input;
    private final List<RecordBuffers> undecoded = new ArrayList<>();
    private @Nullable ArrowColumn decoded;

    Dictionary(CheckedInput input) {
        this.input = input;
    }

    void append(RecordBuffers entries) {
        undecoded.add(entries);
    }

    ArrowColumn lookUp(ArrowField field, ArrowColumn indexes) {
        ArrowColumn entries = entries(field);
        Values.Longs places = (Values.Longs) indexes.values();
        input.reserve((long) indexes.rows() * ArrayDecoder.VALUE_BYTES);
        Values values = ArrowColumn.allocate(field.type(), indexes.rows());
        long characters = 0;
        for (int row = 0; row < indexes.rows(); row++) {
            if (places.isMissing(row)) {
                continue;
            }
            long place = places.values()[row];
            input.check(place >= 0 && place < entries.rows(), "an index lies outside its dictionary");
            switch (entries.values()) {
                case Values.Doubles from -> ((Values.Doubles) values).values()[row] = from.values()[(int) place];
                case Values.Longs from -> {
                    ((Values.Longs) values).values()[row] = from.values()[(int) place];
                    ((Values.Longs) values).missing()[row] = from.missing()[(int) place];
                }
                case Values.Strings from -> {
                    String text = from.values()[(int) place];
                    ((Values.Strings) values).values()[row] = text;
                    characters += text == null ? 0 : text.length();
                }
            }
        }
        // The rows share their strings, but whatever reads them may copy each.
        input.reserve(characters);
        return new ArrowColumn(field.type(), values, indexes.rows());
    }

    private ArrowColumn entries(ArrowField field) {
        ArrowColumn known = decoded;
        input.check(known == null || known.type().equals(field.type()), "columns of two types share a dictionary");
        if (known == null || !undecoded.isEmpty()) {
            List<ArrowColumn> parts = new ArrayList<>(known == null ? List.of() : List.of(known));
            undecoded.forEach(part -> parts.add(ArrayDecoder.decode(input, part, field, Position.FIRST, List.of())));
            undecoded.clear();
            long rows = parts.stream().mapToLong(ArrowColumn::rows).sum();
            input.check(rows < Integer.MAX_VALUE - 8, "a dictionary has too many entries");
            input.reserve(parts.size() == 1 ? 0 : rows * ArrayDecoder.VALUE_BYTES);
            known = ArrowColumn.concat(field.type(), parts);
            decoded = known;
        }
        return known;
    }
}
