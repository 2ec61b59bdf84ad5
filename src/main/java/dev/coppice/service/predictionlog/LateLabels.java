package dev.coppice.service.predictionlog;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.dataset.CsvOptions;
import dev.coppice.lib.dataset.DatasetRequest;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.Checks;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Limit;
import dev.coppice.lib.storage.CappedStream;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.predictionlog.LabelImport;
import dev.coppice.messages.predictionlog.LabelWriter;
import dev.coppice.messages.predictionlog.LogFile;
import dev.coppice.messages.predictionlog.LoggedVersion;
import dev.coppice.service.catalog.Change;
import dev.coppice.service.catalog.ChangeLog;
import dev.coppice.service.catalog.Database;
import dev.coppice.service.catalog.Dataset;
import dev.coppice.service.catalog.DatasetCatalog;
import dev.coppice.service.catalog.LogFiles;
import dev.coppice.service.catalog.OrphanFiles;
import dev.coppice.service.catalog.PredictionLog;
import dev.coppice.service.serving.ModelDirectory;
import dev.coppice.service.serving.StoredModel;
import jakarta.inject.Singleton;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Takes labels for a log. They are checked and stored before the answer, and reach their rows in its next pass. */
@Singleton
public final class LateLabels {
    /** The columns that hold the ids and the labels. */
    public record Columns(String id, String label) {
        public Columns {
            Checks.that(!Schema.key(id).equals(Schema.key(label)), "'id' and 'label' must name different columns.");
        }

        /** Those that are given, and else the log's own. */
        public static Columns of(PredictionLog log, @Nullable String id, @Nullable String label) {
            return new Columns(
                    requireNonNullElse(id, requireNonNullElse(log.settings().id(), "id")),
                    requireNonNullElse(label, log.settings().label()));
        }
    }

    /** Labels that the service reads itself. */
    public interface Source {
        void writeTo(LabelWriter labels) throws IOException;
    }

    private final Database database;
    private final ChangeLog changes;
    private final LogFiles files;
    private final DatasetCatalog datasets;
    private final ModelDirectory directory;
    private final OrphanFiles orphans;
    private final Storage storage;
    private final LogProcess process;

    LateLabels(
            Database database,
            ChangeLog changes,
            LogFiles files,
            DatasetCatalog datasets,
            ModelDirectory directory,
            OrphanFiles orphans,
            Storage storage,
            LogProcess process) {
        this.database = database;
        this.changes = changes;
        this.files = files;
        this.datasets = datasets;
        this.directory = directory;
        this.orphans = orphans;
        this.storage = storage;
        this.process = process;
    }

    /** Each of these methods gives the number of labels that it took. */
    public long add(PredictionLog log, Source source) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        return stage(log, target -> {
            try {
                LabelWriter labels =
                        new LabelWriter(out, mainVersion(log), log.settings().label(), now());
                source.writeTo(labels);
                return labels.finish(() -> storage.write(target, new ByteArrayInputStream(out.toByteArray())));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    /** Reads a dataset as it is now. */
    public long addDataset(PredictionLog log, String name, Columns columns) {
        Dataset dataset = datasets.hold(name);
        try {
            return addTable(log, dataset.snapshot(), columns);
        } finally {
            datasets.release(dataset);
        }
    }

    /** Reads a file as an upload is read. */
    public long addFile(PredictionLog log, InputStream content, CsvOptions csv, Columns columns) {
        process.checkAvailable();
        Location folder = LogFiles.freshLocation();
        try (OrphanFiles.Claim _ = orphans.claim(folder, null)) {
            StoredFile file = storage.write(
                    folder.child(Location.UPLOAD), new CappedStream(content, Limit.UPLOAD_SIZE, "The upload"));
            if (file.bytes() == 0) {
                throw invalidData("The body is empty. Send a file of labels as the body.");
            }
            Snapshot table = inspect(file, csv, Map.of());
            if (table.format().isText()) {
                // An id such as 1.50, and a class such as 01, must stay as they are written.
                Map<String, ColumnType> types = new HashMap<>();
                types.put(table.schema().require(columns.id(), "the labels").name(), ColumnType.STRING);
                if (mainVersion(log).labelType() == ColumnType.STRING) {
                    types.put(
                            table.schema()
                                    .require(columns.label(), "the labels")
                                    .name(),
                            ColumnType.STRING);
                }
                table = inspect(file, csv, types);
            }
            return addTable(log, table, columns);
        }
    }

    private Snapshot inspect(StoredFile file, CsvOptions csv, Map<String, ColumnType> types) {
        return process.ask(new DriverRequest.Inspect(new DatasetRequest(List.of(), null, types, csv), List.of(file)));
    }

    private long addTable(PredictionLog log, Snapshot table, Columns columns) {
        String id = table.schema().require(columns.id(), "the labels").name();
        String label = table.schema().require(columns.label(), "the labels").name();
        var _ = table.select(List.of(id, label));
        LoggedVersion version = mainVersion(log);
        return stage(
                log,
                target -> process.ask(new DriverRequest.ReadLabels(new LabelImport(
                        table, id, label, version, log.settings().label(), now(), target))));
    }

    private long stage(PredictionLog log, Function<Location, LogFile> write) {
        Location target = LogFiles.freshLocation();
        try (OrphanFiles.Claim claim = orphans.claim(target, null)) {
            LogFile file = write.apply(target);
            return file.rows() == 0
                    ? 0
                    : database.atomically(() -> {
                        if (!files.stage(log.id(), LogFiles.Kind.STAGED_LABELS, file)) {
                            throw new CoppiceException(ErrorCode.CONFLICT, "The log has just been deleted.");
                        }
                        claim.keep();
                        changes.record(
                                Change.Action.LABELS_ADDED,
                                log.model(),
                                Map.of("alias", log.alias(), "labels", file.rows()));
                        return file.rows();
                    });
        }
    }

    private LoggedVersion mainVersion(PredictionLog log) {
        StoredModel main = directory.readAfresh(log.model() + "@" + log.alias());
        return LoggedVersion.of(main.version().version(), main.model());
    }

    private static long now() {
        return LogMaintenance.micros(Instant.now());
    }
}
