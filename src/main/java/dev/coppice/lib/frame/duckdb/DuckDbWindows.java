package dev.coppice.lib.frame.duckdb;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.frame.ScratchFiles;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.duckdb.scan.BatchView;
import dev.coppice.lib.frame.duckdb.sql.OperationSql;
import dev.coppice.lib.frame.duckdb.sql.ParquetCopy;
import dev.coppice.lib.frame.duckdb.sql.ProgramSql;
import dev.coppice.lib.frame.duckdb.sql.WindowSql;
import dev.coppice.lib.frame.window.SpilledWindow;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.pipeline.table.TableOperation;
import dev.coppice.lib.pipeline.table.WindowFunction;
import java.nio.file.Path;
import java.util.List;

/** Writes the output of a {@code window} step, from a relation of its side's columns. Both methods give the rows written. */
final class DuckDbWindows {
    private DuckDbWindows() {}

    /**
     * DuckDB's window operator needs memory in proportion to a key's rows, and its sort does not. That operator also climbs
     * a tree for each frame, which with one key for the whole table takes longer than sliding the frames on one core.
     */
    static long write(DuckDb db, TableOperation.Window window, String rows, Path file) {
        if (window.varyingKeys().isEmpty()
                && !window.order().isEmpty()
                && window.functions().stream().anyMatch(WindowFunction.Framed.class::isInstance)) {
            return writeSpilled(db, window, rows, file);
        }
        try {
            return ParquetCopy.write(db, OperationSql.finish(db, window, List.of(rows)), window.output(), file);
        } catch (CoppiceException e) {
            if (e.code() != ErrorCode.OUT_OF_MEMORY) {
                throw e;
            }
            return writeSpilled(db, window, rows, file);
        }
    }

    static long writeSpilled(DuckDb db, TableOperation.Window window, String rows, Path file) {
        try (ScratchFiles scratch = new ScratchFiles(db.settings());
                SpilledWindow spilled = new SpilledWindow(window, scratch)) {
            db.batches(
                    WindowSql.sorted(window, rows),
                    Program.schema(window.sides().getFirst().columns()),
                    batch -> {
                        spilled.add(batch);
                        return true;
                    });
            try (BatchView output = new BatchView(db, window.output(), spilled.output())) {
                return ParquetCopy.write(db, output.relation(ProgramSql::result), window.output(), file);
            }
        }
    }
}
