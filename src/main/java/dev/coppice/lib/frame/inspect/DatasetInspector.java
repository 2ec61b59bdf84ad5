package dev.coppice.lib.frame.inspect;

import static dev.coppice.lib.error.CoppiceException.invalidData;

import dev.coppice.lib.csv.inference.ColumnNaming;
import dev.coppice.lib.csv.inference.DatePatterns;
import dev.coppice.lib.csv.inference.TextHead;
import dev.coppice.lib.dataset.CsvOptions;
import dev.coppice.lib.dataset.DatasetRequest;
import dev.coppice.lib.dataset.DeletionVector;
import dev.coppice.lib.dataset.DeltaTable;
import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.dataset.Splits;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Limit;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.ScratchFiles;
import dev.coppice.lib.frame.SplitFiles;
import dev.coppice.lib.frame.delta.DeletedRows;
import dev.coppice.lib.frame.duckdb.binding.BatchBuffer;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.duckdb.scan.ParquetFooter;
import dev.coppice.lib.frame.duckdb.scan.SplitReader;
import dev.coppice.lib.storage.ConcurrentRequests;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.lib.table.Batch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Gatherers;

/** Registers files as a dataset, by their footers and heads. Thread-safe; keep one for the process. */
public final class DatasetInspector implements AutoCloseable {
    // The files of one request share a budget for their heads.
    private static final int ALL_HEADS_BYTES = 64 << 20;
    private static final int MIN_HEAD_BYTES = 32 << 10;
    private static final long ALL_JSON_BYTES = 1L << 30;
    private static final int MIN_JSON_BYTES = 256 << 10;
    private static final int MAX_THREADS = 16;
    private static final long THREAD_BYTES = 64 << 20;
    private static final int MAX_FILES_A_TASK = 64;
    private static final int REQUESTS_A_TASK = 32;

    private final Storage storage;
    private final DuckDb database;

    public DatasetInspector(Storage storage, FrameSettings settings) {
        this.storage = storage;
        this.database = DuckDb.open(settings, () -> {});
    }

    public Snapshot inspect(DatasetRequest request, List<StoredFile> files) {
        return inspect(request, files, List.of());
    }

    /** {@code tables} are the Delta tables that hold any of the files. */
    public Snapshot inspect(DatasetRequest request, List<StoredFile> files, List<DeltaTable> tables) {
        DeltaFiles delta = new DeltaFiles(tables);
        CsvOptions options = Objects.requireNonNullElse(request.csv(), CsvOptions.NONE);
        ColumnNaming naming = new ColumnNaming(request);

        DatePatterns dates = new DatePatterns(options.dateFormat());
        List<FileFacts> facts = new UndecidedColumns(
                        facts(inspectAll(files, options, naming, dates, delta), request, naming), naming, dates)
                .settle(storage, options);
        if (facts.isEmpty()) {
            String name = files.size() == 1 ? files.getFirst().location().label() : "the dataset";
            throw invalidData("Cannot read " + name + ": it is empty.");
        }
        Snapshot snapshot = new FileUnion(facts, format(facts), naming, dates, delta).unite(request);
        Limit.COLUMNS.check(snapshot.schema().size(), "The dataset");
        return snapshot;
    }

    /**
     * Inspects every file. Results are taken in the files' order, so the failure that is reported is the same every
     * time.
     */
    private List<FileSample> inspectAll(
            List<StoredFile> files, CsvOptions options, ColumnNaming naming, DatePatterns dates, DeltaFiles delta) {
        int headBytes = Math.clamp(ALL_HEADS_BYTES / Math.max(1, files.size()), MIN_HEAD_BYTES, TextHead.MAX_BYTES);
        long jsonBytes = Math.max(MIN_JSON_BYTES, ALL_JSON_BYTES / Math.max(1, files.size()));
        FrameSettings settings = database.settings();
        int threads = Math.clamp(Math.min(settings.memoryBytes() / THREAD_BYTES, settings.threads()), 1, MAX_THREADS);
        int perTask = Math.clamp(files.size() / (threads * 4L), 1, MAX_FILES_A_TASK);
        Function<ScratchFiles, FileSampler> sampler =
                scratch -> new FileSampler(storage, scratch, options, naming, dates, headBytes, jsonBytes);
        try (ExecutorService pool = Executors.newFixedThreadPool(threads)) {
            List<Future<List<FileSample>>> pending = files.stream()
                    .gather(Gatherers.windowFixed(perTask))
                    .map(some -> pool.submit(() -> inspectSome(some, sampler, delta)))
                    .toList();
            try {
                List<FileSample> samples = new ArrayList<>();
                for (Future<List<FileSample>> each : pending) {
                    samples.addAll(each.get());
                }
                return samples;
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

    /** Other formats come out before Parquet, which is no matter since a mix of them is refused. No footer is left. */
    private List<FileSample> inspectSome(
            List<StoredFile> files, Function<ScratchFiles, FileSampler> samplers, DeltaFiles delta) {
        List<FileSample> samples = new ArrayList<>();
        List<ParquetFooter.Copy> footers = new ArrayList<>();
        try (DuckDb db = database.connect()) {
            FileSampler sampler = samplers.apply(db.scratch());
            int width = files.stream().anyMatch(file -> storage.isRemote(file.location())) ? REQUESTS_A_TASK : 1;
            for (FileSample sample : ConcurrentRequests.map(files, width, sampler::sample, () -> {})) {
                if (sample instanceof FileSample.Footer footer) {
                    footers.add(footer.copy());
                } else {
                    samples.add(sample);
                }
            }
            if (!footers.isEmpty()) {
                samples.addAll(ConcurrentRequests.map(
                        ParquetFooter.inspect(db, footers),
                        width,
                        footer -> new FileSample.Inspected(facts(footer, sampler.naming(), delta)),
                        () -> {}));
            }
        }
        return samples;
    }

    /** The facts of the files that have any column. */
    private static List<FileFacts> facts(List<FileSample> samples, DatasetRequest request, ColumnNaming naming) {
        List<FileFacts> facts = new ArrayList<>();
        List<JsonSample> json = new ArrayList<>();
        for (FileSample sample : samples) {
            if (sample instanceof FileSample.Inspected inspected) {
                facts.add(inspected.facts());
            } else {
                json.add((JsonSample) sample);
            }
        }
        facts.addAll(SharedKeys.facts(json, request, naming));
        facts.removeIf(file -> file.fields().isEmpty());
        return facts;
    }

    private FileFacts facts(ParquetFooter.Contents footer, ColumnNaming naming, DeltaFiles delta) {
        StoredFile file = footer.file();
        FlatColumns columns = FlatColumns.of(
                delta.columns(file, footer.columns(), naming),
                footer.columns().size(),
                naming,
                file.location().label(),
                footer.warnings());
        FileFacts facts = FileFacts.counted(file, FileFormat.PARQUET, columns, footer.rowGroups(), footer.warnings());
        DeletionVector deleted = delta.deleted(file);
        if (deleted != null) {
            DeletedRows.check(storage, deleted, file, facts.rows());
        }
        return facts;
    }

    private static FileFormat format(List<FileFacts> files) {
        FileFacts first = files.getFirst();
        for (FileFacts file : files) {
            if (file.format() != first.format()) {
                throw invalidData("Cannot unite the files: %s is %s and %s is %s. Narrow the URIs, as with *.parquet."
                        .formatted(
                                first.name(),
                                first.format().title(),
                                file.name(),
                                file.format().title()));
            }
        }
        return first.format();
    }

    /** The first rows of some columns, whether or not their reading is in doubt. */
    public Batch head(Snapshot dataset, List<String> columns, int limit) {
        List<Batch> batches = new ArrayList<>();
        readHead(dataset, columns, limit, batches::add);
        return BatchBuffer.concat(withoutDoubts(dataset).select(columns), batches);
    }

    /** As {@link #head}, a batch at a time. */
    public void readHead(Snapshot dataset, List<String> columns, int limit, Consumer<Batch> sink) {
        Snapshot snapshot = withoutDoubts(dataset);
        AtomicInteger rows = new AtomicInteger();
        try (DuckDb db = database.connect()) {
            for (Split split : Splits.balance(snapshot, 1).getFirst()) {
                int wanted = limit - rows.get();
                if (wanted <= 0) {
                    break;
                }
                Split first = firstGroups(snapshot, split, wanted);
                new SplitReader(db)
                        .readFirst(
                                new SplitFiles(storage, snapshot, List.of(first), () -> {}),
                                first,
                                columns,
                                wanted,
                                (batch, _) -> {
                                    rows.addAndGet(batch.rows());
                                    sink.accept(batch);
                                    return true;
                                });
            }
        }
    }

    private static Snapshot withoutDoubts(Snapshot dataset) {
        return dataset.withColumns(dataset.schema(), dataset.layouts(), Map.of());
    }

    /** As few of a split's row groups as hold this many rows, since a cloud file's are fetched before they are read. */
    private static Split firstGroups(Snapshot snapshot, Split split, int wanted) {
        int groups = 0;
        long rows = 0;
        while (groups < split.rowGroups()
                && rows < wanted + snapshot.file(split).deletedRows()) {
            rows += snapshot.file(split).rowGroups().get(split.firstRowGroup() + groups++);
        }
        return groups == 0 ? split : new Split(split.file(), split.firstRowGroup(), groups, split.firstRow(), rows);
    }

    @Override
    public void close() {
        database.close();
    }
}
