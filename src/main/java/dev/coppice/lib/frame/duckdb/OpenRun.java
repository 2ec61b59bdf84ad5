package dev.coppice.lib.frame.duckdb;

import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.frame.SplitFiles;
import dev.coppice.lib.frame.WrittenRows;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.duckdb.binding.JavaFunctions;
import dev.coppice.lib.frame.duckdb.scan.SplitSql;
import dev.coppice.lib.frame.duckdb.sql.BlockSql;
import dev.coppice.lib.frame.duckdb.sql.ExpressionSql;
import dev.coppice.lib.frame.duckdb.sql.ProgramSql;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.FilterChain;
import dev.coppice.lib.pipeline.expression.Graph;
import dev.coppice.lib.table.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Some splits that are open on one connection, as one relation. */
final class OpenRun implements AutoCloseable {

    private final List<SplitSql> opened = new ArrayList<>();
    private final ExpressionSql expressions;
    private final Schema inputs;
    private final DuckDb db;

    /** That of the condition for which it was opened, if it has one. */
    private final @Nullable FilterChain chain;

    /** Present if the rows can be read only once, and have a chain to be counted. */
    private final @Nullable DropCounter counter;

    private final String counterFunction;

    /** {@code inputs} are the raw columns of all that will be selected or tested. */
    OpenRun(
            DuckDb db,
            JavaFunctions functions,
            SplitFiles files,
            List<Split> splits,
            ExpressionSql expressions,
            Schema inputs,
            Expr condition,
            SplitSql.Reads reads) {
        this.expressions = expressions;
        this.inputs = inputs;
        this.db = db;
        chain = FilterChain.in(condition).orElse(null);
        boolean once = reads == SplitSql.Reads.ONCE && files.snapshot().format() != FileFormat.PARQUET;
        counter = chain != null && once ? new DropCounter(chain) : null;
        counterFunction = counter == null ? "" : functions.counting(db, counter);
        try {
            if (files.snapshot().format() == FileFormat.PARQUET) {
                splits.forEach(split -> opened.add(SplitSql.parquet(db, files, split, inputs.names())));
            } else if (!splits.isEmpty()) {
                opened.add(SplitSql.streamed(db, files, splits, inputs.names(), reads));
            }
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
        Snapshot snapshot = files.snapshot();
        if (splits.size() > 1 && snapshot.format() == FileFormat.PARQUET) {
            db.reading("one of the %d files from %s on"
                    .formatted(
                            splits.size(),
                            snapshot.file(splits.getFirst()).file().location()));
        }
    }

    /** The relation that {@link ProgramSql#select} describes, over every split in order. */
    String select(List<Expr> results, Expr condition) {
        if (opened.isEmpty()) {
            return BlockSql.empty(results.stream().map(Expr::type).toList());
        }
        return opened.stream()
                .map(each -> {
                    ProgramSql sql = new ProgramSql(expressions, inputs, each.splits());
                    return counter != null && chain != null && chain.equals(condition.value())
                            ? sql.selectCounting(results, chain, counterFunction, each.relation())
                            : sql.select(results, condition, each.relation());
                })
                .collect(Collectors.joining(" UNION ALL ", "(", ")"));
    }

    /** The rows that were read, and {@code rows} as those that came of them. */
    WrittenRows written(long rows) {
        ReadReport drops = chain == null ? ReadReport.NONE : ReadReport.NONE.withDropped(dropped(chain));
        return opened.stream().map(SplitSql::read).reduce(new WrittenRows(0, rows, drops), WrittenRows::plus);
    }

    /** A query of its own reads only the filters' columns, and leaves the main one free to skip row groups. */
    private List<Long> dropped(FilterChain filters) {
        if (counter != null) {
            return counter.dropped();
        }
        String counts = IntStream.range(0, filters.filters())
                .mapToObj(i -> "count(*) FILTER (r0 = " + i + ")")
                .collect(Collectors.joining(", "));
        String passed = select(List.of(filters.passed()), new Graph().of(true));
        return Arrays.stream(db.longs("SELECT " + counts + " FROM " + passed, filters.filters()))
                .boxed()
                .toList();
    }

    /** For one query and then {@link #counted}. */
    static SplitSql.Reads readsToCount(Expr condition) {
        return condition.isTrue() ? SplitSql.Reads.ONCE : SplitSql.Reads.MANY;
    }

    /** The rows that were read, and those in which the condition is true. */
    WrittenRows counted(DuckDb db, Expr condition) {
        if (chain != null && chain.equals(condition.value())) {
            WrittenRows all = written(0);
            long dropped =
                    all.report().dropped().stream().mapToLong(Long::longValue).sum();
            return new WrittenRows(all.read(), all.read() - dropped, all.report());
        }
        return written(
                condition.isTrue()
                        ? written(0).read()
                        : db.longs("SELECT count(*) FROM " + select(List.of(condition), condition), 1)[0]);
    }

    @Override
    public void close() {
        opened.reversed().forEach(SplitSql::close);
    }
}
