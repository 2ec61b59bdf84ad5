package dev.coppice.lib.frame.duckdb;

import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.frame.Export;
import dev.coppice.lib.frame.FileSink;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.Parallel;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.Scorer;
import dev.coppice.lib.frame.ScratchFiles;
import dev.coppice.lib.frame.WrittenRows;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.duckdb.scan.SplitSql;
import dev.coppice.lib.frame.duckdb.sql.ParquetCopy;
import dev.coppice.lib.frame.duckdb.sql.ProgramSql;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a scan's rows, one file a run of splits. Several runs are written at once, since DuckDB takes the files of one
 * ordered query in turn, and a compressed file or one of few row groups leaves most threads idle.
 */
final class Exporter {
    private static final long SMALL_PART_ROWS = 1 << 21;
    private static final long LARGE_PART_ROWS = 1 << 24;
    private static final long LANE_BYTES = 512 << 20;

    /** What a batch of text or Arrow is taken to hold: a row group of DuckDB's own tables. */
    private static final long TEXT_BATCH_ROWS = 122_880;

    /** A short string, with its part of the dictionaries of the row groups that wait to be written. */
    private static final long STRING_BYTES = 128;

    private final DuckDb db;
    private final PlanRunner runner;
    private final Export export;
    private final Expr kept;
    private final List<Expr> results;
    private final Schema schema;
    private final @Nullable ScoreFunction score;
    private final List<List<Split>> runs;

    Exporter(Session session, Scan scan, Export export) {
        db = session.db();
        runner = new PlanRunner(session, scan);
        this.export = export;
        Plan plan = scan.compile();
        kept = plan.kept();
        results = export.results(plan);
        schema = export.schema(plan);
        db.expectColumns(schema.size());
        score = export.scorer() == null ? null : new ScoreFunction(db, session.functions(), export.scorer());
        List<Split> pieces = scan.splits().stream()
                .flatMap(split -> Runs.cut(scan.snapshot(), split, LARGE_PART_ROWS).stream())
                .toList();
        runs = switch (export.parts()) {
            case EACH_SPLIT -> scan.splits().stream().map(List::of).toList();
            case MANY -> pieces.isEmpty() ? List.of(List.of()) : Runs.of(scan.snapshot(), pieces, SMALL_PART_ROWS);
        };
    }

    /**
     * What a scorer's outputs take for the most rows that one thread reads in a batch. To keep the order, DuckDB holds
     * a whole batch for each thread, and it encodes them outside its memory limit.
     */
    static long scoredBatchBytes(Scan scan, Export export) {
        Scorer scorer = export.scorer();
        if (scorer == null) {
            return 0;
        }
        long rows = scan.snapshot().format() != FileFormat.PARQUET
                ? TEXT_BATCH_ROWS
                : scan.splits().stream()
                        .flatMap(split -> scan.snapshot().file(split).rowGroups().stream())
                        .mapToLong(Number::longValue)
                        .max()
                        .orElse(0);
        return rows
                * scorer.outputs().stream()
                        .mapToLong(output -> output.type() == ColumnType.STRING ? STRING_BYTES : Double.BYTES)
                        .sum();
    }

    WrittenRows write(FileSink sink) {
        FrameSettings settings = db.settings();
        int lanes = Math.clamp(settings.memoryBytes() / LANE_BYTES, 1, Math.ceilDiv(settings.threads(), 2));
        try (ScratchFiles scratch = new ScratchFiles(settings)) {
            return Parallel.map(runs.size(), lanes, part -> write(part, scratch, sink)).stream()
                    .reduce(WrittenRows.NONE, WrittenRows::plus);
        }
    }

    private WrittenRows write(int part, ScratchFiles scratch, FileSink sink) {
        Path file = scratch.fresh();
        WrittenRows written;
        try (DuckDb lane = db.connect();
                OpenRun run = runner.open(lane, runs.get(part), results, kept, SplitSql.Reads.ONCE)) {
            written = run.written(ParquetCopy.write(lane, scored(run.select(results, kept)), schema, file));
        }
        scratch.hand(sink, part, file, written.rows());
        return written;
    }

    private String scored(String rows) {
        if (score == null) {
            return rows;
        }
        int own = export.columns().size();
        String columns = IntStream.range(0, schema.size())
                .mapToObj(i -> (i < own ? "" : score.output("scores", i - own) + " AS ") + ProgramSql.result(i))
                .collect(Collectors.joining(", "));
        return "(SELECT %s FROM (SELECT *, %s AS scores FROM %s))".formatted(columns, score.list(own), rows);
    }
}
