package dev.coppice.lib.frame.duckdb;

import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.frame.FileSink;
import dev.coppice.lib.frame.Fitter;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.ScratchFiles;
import dev.coppice.lib.frame.Summary;
import dev.coppice.lib.frame.VocabularyFile;
import dev.coppice.lib.frame.duckdb.binding.Chunk;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.duckdb.scan.SplitSql;
import dev.coppice.lib.frame.duckdb.sql.BlockSql;
import dev.coppice.lib.frame.duckdb.sql.OperationSql;
import dev.coppice.lib.frame.duckdb.sql.ProgramSql;
import dev.coppice.lib.pipeline.Fit;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.keyed.KeyedFit;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.table.TableOperation;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Values;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Fits with one query for all moments, and one for each counted column, whose groups spill. */
final class DuckDbFitter implements Fitter {
    private static final String ROWS = "count(*)";
    private static final String COUNTS = "CAST(sum(r1) AS BIGINT)";

    private final Session session;
    private final DuckDb db;

    DuckDbFitter(Session session) {
        this.session = session;
        db = session.db();
    }

    @Override
    public List<Summary> fit(Scan scan, List<Fit> fits, ScratchFiles files) {
        PlanRunner runner = new PlanRunner(session, scan);
        if (runner.runs().size() > 1) {
            Map<Integer, List<Path>> blocks = new HashMap<>();
            List<Summary.Moments> moments = tally(scan, fits, files.keeping(blocks));
            return IntStream.range(0, fits.size())
                    .mapToObj(i -> fits.get(i).isCounted()
                            ? summarize(fits.get(i), blocks.getOrDefault(i, List.of()), files)
                            : moments.get(i))
                    .toList();
        }
        try (OpenRun run = open(runner, runner.runs().getFirst(), fits)) {
            List<Summary.Moments> moments = moments(run, fits);
            return IntStream.range(0, fits.size())
                    .mapToObj(i -> fits.get(i).isCounted()
                            ? finish(fits.get(i), values(run, fits.get(i)), ROWS, files)
                            : moments.get(i))
                    .toList();
        }
    }

    @Override
    public List<Summary.Moments> tally(Scan scan, List<Fit> fits, FileSink counts) {
        PlanRunner runner = new PlanRunner(session, scan);
        List<Summary.Moments> total = new ArrayList<>(Collections.nCopies(fits.size(), Summary.Moments.NONE));
        for (List<Split> splits : runner.runs()) {
            try (OpenRun run = open(runner, splits, fits)) {
                List<Summary.Moments> moments = moments(run, fits);
                for (int i = 0; i < fits.size(); i++) {
                    total.set(i, total.get(i).plus(moments.get(i)));
                    if (fits.get(i).isCounted()) {
                        BlockSql.write(db, grouped(values(run, fits.get(i)), ROWS), 2, i, counts);
                    }
                }
            }
        }
        return total;
    }

    @Override
    public Summary summarize(Fit fit, List<Path> counts, ScratchFiles files) {
        return finish(fit, BlockSql.read(db, counts, List.of(fit.value().type(), ColumnType.INTEGER)), COUNTS, files);
    }

    @Override
    public ReadReport group(Scan scan, List<KeyedFit> fits, FileSink blocks) {
        PlanRunner runner = new PlanRunner(session, scan);
        List<Expr> nodes = fits.stream().flatMap(fit -> fit.nodes().stream()).toList();
        SplitSql.Reads reads = fits.size() == 1 ? SplitSql.Reads.ONCE : SplitSql.Reads.MANY;
        ReadReport report = ReadReport.NONE;
        for (List<Split> splits : runner.runs()) {
            try (OpenRun run = runner.open(db, splits, nodes, fits.getFirst().condition(), reads)) {
                for (int i = 0; i < fits.size(); i++) {
                    KeyedFit fit = fits.get(i);
                    String groups = OperationSql.shrink(fit.groups(), run.select(fit.columns(), fit.condition()));
                    BlockSql.write(db, groups, fit.columns().size(), i, blocks);
                }
                report = report.plus(run.written(0).report());
            }
        }
        return report;
    }

    @Override
    public void merge(TableOperation.Aggregate groups, List<Path> blocks, List<Integer> by, Consumer<Batch> consumer) {
        TableOperation.Side side = groups.sides().getFirst();
        List<Integer> picked = groups.withFolded(by);
        TableOperation.Aggregate coarser = groups.coarser(by);
        String rows = "(SELECT %s FROM %s AS b)"
                .formatted(
                        IntStream.range(0, picked.size())
                                .mapToObj(i -> "b." + ProgramSql.result(picked.get(i)) + " AS " + ProgramSql.result(i))
                                .collect(Collectors.joining(", ")),
                        BlockSql.read(
                                db,
                                blocks,
                                side.columns().stream().map(Expr::type).toList()));
        String order = IntStream.range(0, by.size())
                .mapToObj(i -> ProgramSql.result(i) + " NULLS FIRST")
                .collect(Collectors.joining(", "));
        db.batches("FROM " + OperationSql.shrink(coarser, rows) + " ORDER BY " + order, coarser.output(), batch -> {
            consumer.accept(batch);
            return true;
        });
    }

    private OpenRun open(PlanRunner runner, List<Split> splits, List<Fit> fits) {
        List<Expr> nodes = fits.stream()
                .flatMap(fit -> Stream.of(fit.value(), fit.condition()))
                .toList();
        return runner.open(db, splits, nodes, fits.getFirst().condition(), SplitSql.Reads.MANY);
    }

    private static String values(OpenRun run, Fit fit) {
        return "(FROM %s WHERE r0 IS NOT NULL)".formatted(run.select(List.of(fit.value()), fit.condition()));
    }

    private static String grouped(String values, String weight) {
        return "(SELECT r0, %s AS r1 FROM %s GROUP BY r0)".formatted(weight, values);
    }

    private List<Summary.Moments> moments(OpenRun run, List<Fit> fits) {
        Map<Fit, Summary.Moments> found = new HashMap<>();
        fits.stream()
                .filter(fit -> !fit.isCounted())
                .collect(Collectors.groupingBy(Fit::condition))
                .forEach((condition, same) -> {
                    List<Summary.Moments> moments =
                            moments(run.select(same.stream().map(Fit::value).toList(), condition), same.size());
                    IntStream.range(0, same.size()).forEach(i -> found.put(same.get(i), moments.get(i)));
                });
        return fits.stream()
                .map(fit -> found.getOrDefault(fit, Summary.Moments.NONE))
                .toList();
    }

    /** DuckDB throws when a variance overflows, so a value that is too large is left to show in the range. */
    private List<Summary.Moments> moments(String relation, int width) {
        String columns = IntStream.range(0, width)
                .mapToObj(i ->
                        "count(%1$s), favg(%1$s), var_pop(CASE WHEN abs(%1$s) <= %2$s THEN %1$s END), min(%1$s), max(%1$s)"
                                .formatted(ProgramSql.result(i), Summary.Moments.LARGEST))
                .collect(Collectors.joining(", "));
        List<Summary.Moments> moments = new ArrayList<>();
        db.chunks("SELECT " + columns + " FROM " + relation, chunk -> {
            for (int at = 0; at < 5 * width; at += 5) {
                long rows = chunk.firstLong(at);
                moments.add(
                        rows == 0
                                ? Summary.Moments.NONE
                                : new Summary.Moments(
                                        rows,
                                        first(chunk, at + 1),
                                        first(chunk, at + 2) * rows,
                                        first(chunk, at + 3),
                                        first(chunk, at + 4)));
            }
            return true;
        });
        return moments;
    }

    private static double first(Chunk chunk, int column) {
        return ((Values.Doubles) chunk.values(column, ColumnType.DOUBLE)).values()[0];
    }

    /** {@code weight} is the aggregate that counts the rows behind some of {@code values}. */
    private Summary finish(Fit fit, String values, String weight, ScratchFiles files) {
        if (!(fit.how() instanceof Step.Categorify step)) {
            long rows = db.longs("SELECT coalesce(%s, 0) FROM %s".formatted(weight, values), 1)[0];
            return fit.how() instanceof Step.Quantiles buckets
                    ? cuts(grouped(values, weight), Summary.Cuts.rowsBefore(rows, buckets.quantiles()))
                    : middle(grouped(values, weight), rows);
        }
        try (VocabularyFile file = new VocabularyFile(fit, files)) {
            // With a LIMIT, DuckDB would keep the values in a heap that cannot spill.
            db.chunks(
                    "SELECT r0 FROM %s WHERE r1 >= %d ORDER BY r1 DESC, r0"
                            .formatted(grouped(values, weight), step.minCount()),
                    chunk -> {
                        file.add(
                                chunk.values(0, fit.value().type()),
                                Math.min(chunk.rows(), step.maxSize() - file.size()));
                        return file.size() < step.maxSize();
                    });
            return file.finish();
        }
    }

    private Summary cuts(String counts, long[] rowsBefore) {
        List<Double> cuts = new ArrayList<>();
        long[] seen = new long[1];
        int[] next = new int[1];
        db.chunks("FROM " + counts + " ORDER BY r0", chunk -> {
            double[] values = ((Values.Doubles) chunk.values(0, ColumnType.DOUBLE)).values();
            long[] sizes = ((Values.Longs) chunk.values(1, ColumnType.INTEGER)).values();
            for (int row = 0; row < chunk.rows(); row++) {
                int first = next[0];
                boolean least = seen[0] == 0;
                seen[0] += sizes[row];
                while (!least && next[0] < rowsBefore.length && rowsBefore[next[0]] < seen[0]) {
                    next[0]++;
                }
                if (next[0] > first) {
                    cuts.add(values[row]);
                }
            }
            return next[0] < rowsBefore.length;
        });
        return new Summary.Cuts(List.copyOf(cuts));
    }

    private Summary middle(String counts, long rows) {
        double[] middle = new double[2];
        long[] ranks = {(rows + 1) / 2, rows / 2 + 1};
        long[] seen = new long[1];
        db.chunks("FROM " + counts + " ORDER BY r0", chunk -> {
            double[] values = ((Values.Doubles) chunk.values(0, ColumnType.DOUBLE)).values();
            long[] sizes = ((Values.Longs) chunk.values(1, ColumnType.INTEGER)).values();
            for (int row = 0; row < chunk.rows(); row++) {
                for (int i = 0; i < ranks.length; i++) {
                    middle[i] = seen[0] < ranks[i] ? values[row] : middle[i];
                }
                seen[0] += sizes[row];
            }
            return seen[0] < ranks[1];
        });
        return new Summary.Middle(rows, middle[0], middle[1]);
    }
}
