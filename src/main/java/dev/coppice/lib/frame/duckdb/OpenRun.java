package dev.coppice.lib.frame.duckdb;

import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.frame.SplitFiles;
import dev.coppice.lib.frame.WrittenRows;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.duckdb.scan.SplitSql;
import dev.coppice.lib.frame.duckdb.sql.BlockSql;
import dev.coppice.lib.frame.duckdb.sql.ExpressionSql;
import dev.coppice.lib.frame.duckdb.sql.ProgramSql;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.table.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Some splits that are open on one connection, as one relation. */
final class OpenRun implements AutoCloseable {

    private final List<SplitSql> opened = new ArrayList<>();
    private final ExpressionSql expressions;
    private final Schema inputs;

    /** {@code inputs} are the raw columns of all that will be selected or tested. */
    OpenRun(
            DuckDb db,
            SplitFiles files,
            List<Split> splits,
            ExpressionSql expressions,
            Schema inputs,
            SplitSql.Reads reads) {
        this.expressions = expressions;
        this.inputs = inputs;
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
                .map(each ->
                        new ProgramSql(expressions, inputs, each.splits()).select(results, condition, each.relation()))
                .collect(Collectors.joining(" UNION ALL ", "(", ")"));
    }

    /** The rows that were read, and {@code rows} as those that came of them. */
    WrittenRows written(long rows) {
        return opened.stream().map(SplitSql::read).reduce(new WrittenRows(0, rows, ReadReport.NONE), WrittenRows::plus);
    }

    /** For one query and then {@link #counted}. */
    static SplitSql.Reads readsToCount(Expr condition) {
        return condition.isTrue() ? SplitSql.Reads.ONCE : SplitSql.Reads.MANY;
    }

    /** The rows that were read, and those in which the condition is true. */
    WrittenRows counted(DuckDb db, Expr condition) {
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
