package dev.coppice.lib.frame.duckdb;

import dev.coppice.lib.csv.Formulas;
import dev.coppice.lib.dataset.DownloadFormat;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.frame.ScratchFiles;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.duckdb.sql.OperationSql;
import dev.coppice.lib.frame.duckdb.sql.ParquetCopy;
import dev.coppice.lib.frame.duckdb.sql.WindowSql;
import dev.coppice.lib.frame.export.TableWriter;
import dev.coppice.lib.frame.window.SpilledWindow;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.pipeline.table.TableOperation;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Writes the output of a {@code window} step, from a relation of its side's columns. Both methods give the rows written. */
final class DuckDbWindows {
    private DuckDbWindows() {}

    /** DuckDB's window operator needs memory in proportion to a key's rows, and its sort does not. */
    static long write(DuckDb db, TableOperation.Window window, String rows, Path file) {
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
                SpilledWindow spilled = new SpilledWindow(window, scratch, db::throwIfCancelled);
                OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
            db.batches(
                    WindowSql.sorted(window, rows),
                    Program.schema(window.sides().getFirst().columns()),
                    batch -> {
                        spilled.add(batch);
                        return true;
                    });
            TableWriter writer = TableWriter.start(out, window.output(), DownloadFormat.PARQUET, Formulas.KEEP);
            long written = spilled.finish(writer.rows()::write);
            writer.end().close();
            return written;
        } catch (IOException e) {
            throw db.scratch().failure(e);
        }
    }
}
