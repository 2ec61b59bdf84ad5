package dev.coppice.lib.pipeline;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static dev.coppice.lib.table.ColumnType.DOUBLE;
import static dev.coppice.lib.table.ColumnType.STRING;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.pipeline.expression.Conversions;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Graph;
import dev.coppice.lib.pipeline.expression.Hashing;
import dev.coppice.lib.pipeline.expression.Op;
import dev.coppice.lib.pipeline.expression.Scope;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Values;
import dev.coppice.lib.text.BatchBuilder;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns columns of the steps' output into the doubles that a model reads. */
final class Encoding {
    private Encoding() {}

    /** The lanes of {@link Label#lanes}. */
    static List<Expr> sides(Graph g, Scope columns, Label label) {
        List<Expr> lanes = new ArrayList<>();
        label.columns().forEach(name -> lanes.add(encoded(g, columns, name, label.classes(), "label")));
        if (lanes.isEmpty()) {
            lanes.add(Hashing.tag(g));
        } else if (lanes.size() > 1) {
            Expr anyMissing = Graph.balanced(lanes.stream().map(g::isMissing).toList(), g::or);
            lanes.set(0, g.where(g.not(anyMissing), lanes.getFirst()));
        }
        label.sides().forEach((side, name) -> {
            switch (side) {
                case GROUP -> lanes.addAll(keyPieces(g, columns.use(name, side.field())));
                // Float32 rounds this to infinity.
                case UPPER_BOUND -> lanes.add(g.coalesce(encoded(g, columns, name, null, side.field()), g.of(1e300)));
                case LABEL, WEIGHT, OFFSET -> lanes.add(encoded(g, columns, name, null, side.field()));
            }
        });
        return lanes;
    }

    private static List<Expr> keyPieces(Graph g, Expr value) {
        Expr bits = g.where(g.not(g.isMissing(value)), Hashing.bits(g, value));
        return IntStream.range(0, SideColumn.GROUP.lanes())
                .mapToObj(piece -> g.longs(Op.SHIFT_RIGHT, bits, (long) piece * SideColumn.KEY_PIECE_BITS))
                .map(high ->
                        Conversions.cast(g, g.longs(Op.BIT_AND, high, (1L << SideColumn.KEY_PIECE_BITS) - 1), DOUBLE))
                .toList();
    }

    static Expr encoded(Graph g, Scope columns, String name, @Nullable List<String> categories, String place) {
        Expr value = columns.use(name, place);
        if (categories == null) {
            if (value.type() == STRING) {
                throw invalidRequest(
                        "Cannot use the string column '%s' in %s as a number. Cast it first.".formatted(name, place));
            }
            return Conversions.cast(g, value, DOUBLE);
        }
        Expr code = g.lookUp(value, keys(categories, value.type(), name));
        List<Object> others = value.type() == STRING ? otherForms(categories) : List.of();
        return Conversions.cast(g, g.coalesce(code, g.lookUp(value, others)), DOUBLE);
    }

    /** Each category with its accents composed if they were not, and the reverse, since macOS decomposes them; or none. */
    private static List<Object> otherForms(List<String> categories) {
        List<String> others = categories.stream()
                .map(name -> Normalizer.normalize(
                        name,
                        Normalizer.isNormalized(name, Normalizer.Form.NFC) ? Normalizer.Form.NFD : Normalizer.Form.NFC))
                .toList();
        return others.equals(categories) || Set.copyOf(others).size() < others.size() ? List.of() : List.copyOf(others);
    }

    /** The categories as values of the column's type, in the form of literals. */
    static List<Object> keys(List<String> categories, ColumnType type, String column) {
        BatchBuilder builder = new BatchBuilder(new Schema(List.of(new Column(column, type))));
        Set<Object> keys = new LinkedHashSet<>();
        for (String category : categories) {
            int row = builder.rows();
            try {
                builder.setText(0, category);
            } catch (CoppiceException e) {
                throw uncodable(column, type, category);
            }
            builder.endRow();
            Values values = builder.build().columns().getFirst();
            Object key = switch (values) {
                case Values.Strings _ -> category;
                case Values.Longs longs -> longs.values()[row];
                case Values.Doubles doubles -> doubles.values()[row] + 0.0;
            };
            if (values.isMissing(row) || !keys.add(key)) {
                throw uncodable(column, type, category);
            }
        }
        return List.copyOf(keys);
    }

    private static CoppiceException uncodable(String column, ColumnType type, String category) {
        return invalidData(
                "Cannot code the column '%s': it is %s here, which has no value of its own for '%s'. Give it the type that it had in training."
                        .formatted(column, Conversions.named(type), category));
    }
}
