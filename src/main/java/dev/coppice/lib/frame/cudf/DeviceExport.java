package dev.coppice.lib.frame.cudf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DeviceMemoryBuffer;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.Export;
import dev.coppice.lib.frame.FileSink;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.Scorer;
import dev.coppice.lib.frame.ScratchFiles;
import dev.coppice.lib.frame.WrittenRows;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Writes a scan's rows from the device, where they are also scored. */
final class DeviceExport {
    private DeviceExport() {}

    static WrittenRows write(ProgramRunner passes, FrameSettings settings, Scan scan, Export export, FileSink sink) {
        Plan plan = scan.compile();
        List<Expr> results = export.results(plan);
        if (export.parts() == Export.Parts.MANY) {
            try (PartWriter writer = new PartWriter(export.schema(plan), passes.budget(), settings, sink)) {
                WrittenRows written = passes.forEach(
                        scan, results, plan.kept(), rows -> scored(rows, export, passes.budget(), writer::write));
                var _ = writer.finish();
                return written;
            }
        }
        try (ScratchFiles scratch = new ScratchFiles(settings)) {
            WrittenRows total = WrittenRows.NONE;
            for (int part = 0; part < scan.splits().size(); part++) {
                Path file = scratch.fresh();
                WrittenRows written;
                try (ParquetOutput output = new ParquetOutput(export.schema(plan), file)) {
                    written = passes.forEach(
                            scan.withSplits(List.of(scan.splits().get(part))),
                            results,
                            plan.kept(),
                            rows -> scored(rows, export, passes.budget(), table -> output.write(Columns.of(table))));
                    var _ = output.finish();
                }
                scratch.hand(sink, part, file, written.rows());
                total = total.plus(written);
            }
            return total;
        }
    }

    /** Lends {@code action} the export's own columns and then any scorer's outputs, in as many tables as those need. */
    private static void scored(Table results, Export export, DeviceBudget budget, Consumer<Table> action) {
        Scorer scorer = export.scorer();
        if (scorer == null) {
            action.accept(results);
            return;
        }
        int most = budget.rowsAtOnce(peakColumns(scorer));
        for (long from = 0; from < results.getRowCount(); from += most) {
            try (Table some = Columns.slice(results, (int) from, most);
                    Table table = withOutputs(some, export.columns().size(), scorer)) {
                action.accept(table);
            }
        }
    }

    /**
     * The room that a row's outputs take, in columns of eight bytes. Each is held in its row, in its column and by the
     * writer, and a string may be the longest that there is.
     */
    private static int peakColumns(Scorer scorer) {
        long longest = scorer.dictionary().stream()
                .mapToLong(text -> text.getBytes(UTF_8).length)
                .max()
                .orElse(0);
        long columns = scorer.outputs().stream()
                .mapToLong(output -> output.type() == ColumnType.STRING ? 2 + longest / Long.BYTES : 1)
                .sum();
        return Math.clamp(3 * columns, 1, Integer.MAX_VALUE);
    }

    /** The first {@code own} columns, and the scorer's outputs for the others. The caller closes the table. */
    private static Table withOutputs(Table results, int own, Scorer scorer) {
        List<ColumnVector> all = Columns.of(results);
        List<Column> outputs = scorer.outputs();
        int rows = (int) results.getRowCount();
        try (CloseableGroup owned = new CloseableGroup()) {
            Table scores = owned.add(new Table(owned.add(score(scorer, all.subList(own, all.size()), rows))));
            Table dictionary = scorer.dictionary().isEmpty()
                    ? null
                    : owned.add(new Table(owned.add(
                            ColumnVector.fromStrings(scorer.dictionary().toArray(String[]::new)))));
            List<ColumnVector> columns = new ArrayList<>(all.subList(0, own));
            for (int i = 0; i < outputs.size(); i++) {
                ColumnVector numbers = owned.add(column(scores, i, outputs.size(), rows));
                columns.add(
                        outputs.get(i).type() == ColumnType.STRING
                                ? owned.add(lookUp(requireNonNull(dictionary), numbers))
                                : numbers);
            }
            return Columns.table(columns);
        }
    }

    /** One column of row-major numbers, for the caller to close. */
    private static ColumnVector column(Table rowMajor, int column, int width, int rows) {
        try (Scalar first = Scalar.fromInt(column);
                Scalar step = Scalar.fromInt(width);
                ColumnVector places = ColumnVector.sequence(first, step, rows);
                Table gathered = rowMajor.gather(places)) {
            return gathered.getColumn(0).incRefCount();
        }
    }

    /** The strings at those indices, for the caller to close. */
    private static ColumnVector lookUp(Table dictionary, ColumnVector indices) {
        try (ColumnVector places = indices.castTo(DType.INT32);
                Table gathered = dictionary.gather(places)) {
            return gathered.getColumn(0).incRefCount();
        }
    }

    /** The outputs, row-major, for the caller to close. */
    static ColumnVector score(Scorer scorer, List<ColumnVector> example, int rows) {
        DType type = scorer.precision() == Precision.FLOAT32 ? DType.FLOAT32 : DType.FLOAT64;
        int width = scorer.recipe().features().size();
        long values = (long) rows * scorer.outputs().size();
        try (CloseableGroup owned = new CloseableGroup()) {
            List<ColumnVector> features = example.subList(0, width).stream()
                    .map(feature -> owned.add(DeviceRows.withNan(feature, type)))
                    .toList();
            ColumnVector block = owned.add(DeviceRows.rowMajor(features));
            long[] labels = example.subList(width, example.size()).stream()
                    .mapToLong(column -> owned.add(DeviceRows.withNan(column, DType.FLOAT32))
                            .getData()
                            .getAddress())
                    .toArray();
            DeviceMemoryBuffer outputs = DeviceMemoryBuffer.allocate(values * type.getSizeInBytes());
            ColumnVector scores = owned.add(new ColumnVector(type, values, Optional.of(0L), outputs, null, null));
            Cuda.DEFAULT_STREAM.sync();
            scorer.score(
                    Block.borrowed(
                            rows, block.getData().getAddress(), scorer.recipe().lanes(), labels),
                    outputs.getAddress());
            return scores.incRefCount();
        }
    }
}
