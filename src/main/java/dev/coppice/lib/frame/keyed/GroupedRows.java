package dev.coppice.lib.frame.keyed;

import dev.coppice.lib.frame.Fitter;
import dev.coppice.lib.pipeline.keyed.KeyedFit;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Values;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The groups of one fit, from all workers. A value is in the form of a literal: a long, a double, a string or null. */
record GroupedRows(Fitter fitter, KeyedFit fit, List<Path> blocks) {
    /** One group: its grouped values, and then its folded ones. */
    record Row(Batch batch, int index) {
        @Nullable
        Object value(int column) {
            Values values = batch.columns().get(column);
            return values.isMissing(index)
                    ? null
                    : switch (values) {
                        case Values.Longs longs -> (Object) longs.values()[index];
                        case Values.Doubles doubles -> (Object) doubles.values()[index];
                        case Values.Strings strings -> strings.values()[index];
                    };
        }

        long whole(int column) {
            return ((Values.Longs) batch.columns().get(column)).values()[index];
        }

        double number(int column) {
            return ((Values.Doubles) batch.columns().get(column)).values()[index];
        }

        @Nullable
        String text(int column, ColumnType type) {
            return Cells.text(batch.columns().get(column), type, index);
        }
    }

    /** Every group, in the order of its values, with missing first. */
    void forEach(Consumer<Row> action) {
        forEach(IntStream.range(0, fit.groups().grouped()).boxed().toList(), action);
    }

    /** The same for coarser groups, which have only these of the grouped columns. */
    void forEach(List<Integer> by, Consumer<Row> action) {
        fitter.merge(fit.groups(), blocks, by, batch -> {
            for (int row = 0; row < batch.rows(); row++) {
                action.accept(new Row(batch, row));
            }
        });
    }
}
