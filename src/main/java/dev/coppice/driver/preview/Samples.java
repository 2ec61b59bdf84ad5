package dev.coppice.driver.preview;

import dev.coppice.lib.dataset.DatasetRequest;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.inspect.DatasetInspector;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.messages.preview.SampleSize;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.UUID;

/** The samples of the datasets that were previewed last, on the local disk, so that an edit of a step reads no dataset again. */
final class Samples {
    private static final int KEPT = 8;

    /** {@code copy} has the dataset's own columns, of which the unsupported ones are in no file. */
    record Sample(Snapshot copy, SampleSize size, List<String> warnings, Location folder) {}

    private record Key(Snapshot snapshot, int rows) {}

    private final Storage source;
    private final Storage local;
    private final DatasetInspector inspector;
    private final FrameSettings settings;
    private final SequencedMap<Key, Sample> samples = new LinkedHashMap<>();

    /** The inspector is that of {@code local}. */
    Samples(Storage source, Storage local, DatasetInspector inspector, FrameSettings settings) {
        this.source = source;
        this.local = local;
        this.inspector = inspector;
        this.settings = settings;
    }

    /** A sample of about so many rows, which stays until {@link #trim}. */
    Sample of(Snapshot snapshot, int rows, Runnable throwIfStopped) {
        Key key = new Key(snapshot, rows);
        Sample known = samples.get(key);
        Sample sample = known == null ? read(snapshot, rows, throwIfStopped) : known;
        samples.putLast(key, sample);
        return sample;
    }

    void trim() {
        while (samples.size() > KEPT) {
            local.delete(samples.pollFirstEntry().getValue().folder);
        }
    }

    private Sample read(Snapshot snapshot, int rows, Runnable throwIfStopped) {
        Location folder = Location.stored("samples/" + UUID.randomUUID());
        try (DuckDb db = DuckDb.open(settings, throwIfStopped)) {
            SampleWriter writer = new SampleWriter(source, db, snapshot);
            SampleSize size =
                    writer.write(rows, Files.createDirectory(db.scratch().fresh()));
            List<StoredFile> files =
                    writer.files().stream().map(file -> store(file, folder)).toList();
            Snapshot copy = inspector.inspect(new DatasetRequest(List.of(), null, null, null), files);
            return new Sample(
                    copy.withColumns(snapshot.schema(), copy.layouts(), Map.of()), size, writer.warnings(), folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private StoredFile store(Path file, Location folder) {
        return local.move(file, folder.child(file.getFileName().toString()));
    }
}
