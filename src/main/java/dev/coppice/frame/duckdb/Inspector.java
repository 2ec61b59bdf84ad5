package dev.coppice.frame.duckdb;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.frame.FrameSettings;
import dev.coppice.spec.CsvOptions;
import dev.coppice.spec.DatasetRequest;
import dev.coppice.spec.FileFormat;
import dev.coppice.spec.Snapshot;
import dev.coppice.spec.Split;
import dev.coppice.spec.Splits;
import dev.coppice.storage.Storage;
import dev.coppice.storage.StoredFile;
import dev.coppice.table.Batch;
import dev.coppice.table.Column;
import dev.coppice.table.ColumnType;
import dev.coppice.table.Schema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Registers files as a dataset, reading only their footers and heads. Thread-safe; keep one for the process. */
public final class Inspector implements AutoCloseable {
    // The files of one request share a budget for their heads.
    private static final int ALL_HEADS_BYTES = 64 << 20;
    private static final int MIN_HEAD_BYTES = 256 << 10;
    private static final int MAX_HEAD_BYTES = 8 << 20;
    private static final int MAX_THREADS = 16;

    private final Storage storage;
    private final DuckDb database;

    public Inspector(Storage storage, FrameSettings settings) {
        this.storage = storage;
        this.database = DuckDb.open(settings, () -> {});
    }

    public Snapshot inspect(DatasetRequest request, List<StoredFile> files) {
        CsvOptions options = Objects.requireNonNullElse(request.csv(), CsvOptions.NONE);
        ColumnNaming naming = new ColumnNaming(request);
        DatePatterns dates = new DatePatterns(options.dateFormat());
        try (DuckDb db = database.connect()) {
            dates.check(db);
            List<FileFacts> facts = inspectAll(files, options, naming, dates);
            if (facts.isEmpty()) {
                String name = files.size() == 1 ? files.getFirst().location().uri() : "the dataset";
                throw new CoppiceException(ErrorCode.INVALID_DATA, "Cannot read " + name + ": it is empty.");
            }
            return new FileUnion(facts, format(facts), naming, dates).unite(db, request);
        }
    }

    /** In the files' order, so the failure that is reported is always the first file's that has one. */
    private List<FileFacts> inspectAll(
            List<StoredFile> files, CsvOptions options, ColumnNaming naming, DatePatterns dates) {
        int headBytes = Math.clamp(ALL_HEADS_BYTES / Math.max(1, files.size()), MIN_HEAD_BYTES, MAX_HEAD_BYTES);
        long affordable = database.settings().memoryBytes() / (64 << 20);
        int threads = Math.clamp(Math.min(affordable, database.settings().threads()), 1, MAX_THREADS);
        try (ExecutorService pool = Executors.newFixedThreadPool(threads)) {
            List<Future<FileFacts>> pending = files.stream()
                    .map(file -> pool.submit(() -> inspectOne(file, options, naming, dates, headBytes)))
                    .toList();
            try {
                List<FileFacts> facts = new ArrayList<>();
                for (Future<FileFacts> each : pending) {
                    facts.add(each.get());
                }
                facts.removeIf(file -> file.fields().isEmpty());
                return facts;
            } catch (ExecutionException e) {
                throw CoppiceException.from(e);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new CoppiceException(ErrorCode.CANCELLED, "The registration was interrupted.", e);
            } finally {
                pending.forEach(each -> each.cancel(false));
            }
        }
    }

    private FileFacts inspectOne(
            StoredFile file, CsvOptions options, ColumnNaming naming, DatePatterns dates, int headBytes) {
        FileKind kind = FileKind.of(storage, file);
        try (DuckDb db = database.connect()) {
            db.reading(file.location().uri());
            if (kind == FileKind.PARQUET) {
                return ParquetFooter.inspect(db, storage, file, naming);
            }
            TextHead head = TextHead.read(storage, file, kind, options, headBytes);
            return new TextInspection(db, head, options).inspect(file, naming, dates);
        } catch (IOException e) {
            throw TextSource.failure(file.location().uri(), e);
        }
    }

    private static FileFormat format(List<FileFacts> files) {
        var text = files.stream().filter(file -> file.dialect() != null).findFirst();
        var parquet = files.stream().filter(file -> file.dialect() == null).findFirst();
        if (text.isPresent() && parquet.isPresent()) {
            throw new CoppiceException(
                    ErrorCode.INVALID_DATA,
                    "Cannot unite the files: %s is Parquet and %s is not. Narrow the URIs, as with *.parquet."
                            .formatted(parquet.get().name(), text.get().name()));
        }
        return text.isPresent() ? FileFormat.CSV : FileFormat.PARQUET;
    }

    /** The dataset's first rows, in every column but the unsupported ones. */
    public Batch head(Snapshot snapshot, int limit) {
        List<Column> columns = snapshot.schema().columns().stream()
                .filter(column -> column.type() != ColumnType.UNSUPPORTED)
                .toList();
        Schema schema = new Schema(columns);
        List<Batch> batches = new ArrayList<>();
        int rows = 0;
        try (DuckDb db = database.connect()) {
            for (Split split : Splits.balance(snapshot, 1).getFirst()) {
                if (rows >= limit) {
                    break;
                }
                new SplitReader(db, storage)
                        .read(snapshot, split, schema.names(), limit - rows, (batch, _) -> batches.add(batch));
                rows = batches.stream().mapToInt(Batch::rows).sum();
            }
        }
        return BatchBuffer.concat(schema, batches);
    }

    @Override
    public void close() {
        database.close();
    }
}
