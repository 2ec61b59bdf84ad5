package dev.coppice.driver.predictionlog;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Splits;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.ScratchFiles;
import dev.coppice.lib.frame.export.DatasetReader;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Cells;
import dev.coppice.messages.predictionlog.LabelImport;
import dev.coppice.messages.predictionlog.LabelWriter;
import dev.coppice.messages.predictionlog.LogFile;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a table's ids and labels, in its own order, into a file that a log can take. */
public final class LabelImporter {
    private LabelImporter() {}

    public static LogFile run(LabelImport request, Storage storage, FrameSettings settings) {
        Snapshot table = request.table();
        try (ScratchFiles scratch = new ScratchFiles(settings);
                DatasetReader reader = new DatasetReader(storage, settings, () -> {})) {
            Path local = scratch.fresh();
            // Unbuffered, so that the file is whole when it is moved. The writer sends whole columns.
            try (OutputStream out = Files.newOutputStream(local)) {
                LabelWriter labels = new LabelWriter(out, request.version(), request.column(), request.received());
                reader.read(
                        table, Splits.balance(table, 1).getFirst(), List.of(request.id(), request.label()), batch -> {
                            for (int row = 0; row < batch.rows(); row++) {
                                labels.add(text(batch, 0, row), text(batch, 1, row));
                            }
                        });
                return labels.finish(() -> storage.move(local, request.target()));
            } catch (IOException e) {
                throw scratch.failure(e);
            }
        }
    }

    private static @Nullable String text(Batch batch, int column, int row) {
        return Cells.text(
                batch.columns().get(column),
                batch.schema().columns().get(column).type(),
                row);
    }
}
