package dev.coppice.lib.frame;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Splits;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.PipelineConformance;
import dev.coppice.lib.pipeline.SideColumn;
import dev.coppice.lib.pipeline.Tables;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.table.Batch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Runs the pipeline's conformance tests through files, and holds what the tests of a file executor share. */
public abstract class ExecutorFixture extends PipelineConformance {
    protected static final Holdout NONE = new Holdout.None();

    protected TestFiles files;
    protected FrameExecutor executor;
    private final IdentityHashMap<Batch, Snapshot> written = new IdentityHashMap<>();

    protected abstract FrameExecutor open(Storage storage, FrameSettings settings, Runnable throwIfCancelled);

    /** Copies from an address that a block gave. */
    protected abstract void copy(long address, MemorySegment to);

    /** Copies to an address that a scorer was given. */
    protected abstract void fill(long address, MemorySegment from);

    /** Settings under which a few hundred thousand rows do not fit. */
    protected abstract FrameSettings tight(FrameSettings usual);

    /** Replaces the executor by one with {@link #tight} settings. */
    protected void tighten() {
        executor.close();
        executor = open(files.storage(), tight(files.settings()), () -> {});
    }

    /** Keeps the files that an executor writes. */
    protected final class Parts implements FileSink {
        private final String folder = "parts-" + UUID.randomUUID();
        private final List<Path> kept = new CopyOnWriteArrayList<>();

        public Parts() {}

        @Override
        public void accept(int part, Path file, long rows) {
            try {
                kept.add(Files.move(file, files.path("%s/%05d-%s.parquet".formatted(folder, part, UUID.randomUUID()))));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        public List<Path> files() {
            return kept.stream().sorted().toList();
        }

        public Snapshot snapshot() {
            return files.register(files().toArray(Path[]::new));
        }
    }

    @BeforeEach
    protected final void openExecutor(@TempDir Path folder) {
        files = new TestFiles(folder);
        executor = open(files.storage(), files.settings(), () -> {});
    }

    @AfterEach
    protected final void closeExecutor() {
        // JUnit comes here even when the test was skipped before anything was opened.
        try (var _ = files;
                var _ = executor) {
            written.clear();
        }
    }

    @Override
    protected List<List<String>> run(Batch input, List<Step> steps) {
        return cells(
                executor, scan(written.computeIfAbsent(input, _ -> files.register(files.parquet(input))), steps, NONE));
    }

    protected static Scan scan(Snapshot snapshot, List<Step> steps, Holdout holdout) {
        return new Scan(snapshot, Splits.balance(snapshot, 1).getFirst(), steps, holdout);
    }

    protected static List<List<String>> cells(FrameExecutor executor, Scan scan) {
        List<List<String>> rows = new ArrayList<>();
        executor.rows(scan, batch -> rows.addAll(Tables.cells(batch)));
        return rows;
    }

    protected List<String> rows(Snapshot snapshot) {
        return Tables.lines(cells(executor, scan(snapshot, List.of(), NONE)));
    }

    /** Each row's features and then its label. */
    protected List<List<Float>> read(Blocks blocks, int width) {
        List<List<Float>> rows = new ArrayList<>();
        for (int i = 0; i < blocks.size(); i++) {
            try (Block block = blocks.open(i)) {
                if (block.rows() == 0) {
                    throw new AssertionError("Block " + i + " is empty");
                }
                float[] features = new float[block.rows() * width];
                float[] labels = new float[block.rows()];
                copy(block.features(), MemorySegment.ofArray(features));
                copy(block.address(SideColumn.LABEL), MemorySegment.ofArray(labels));
                IntStream.range(0, block.rows())
                        .forEach(row -> rows.add(IntStream.rangeClosed(0, width)
                                .mapToObj(column -> column < width ? features[row * width + column] : labels[row])
                                .toList()));
            }
        }
        return rows;
    }

    protected static Map<String, Long> counted(List<String> values) {
        return values.stream().collect(Collectors.groupingBy(value -> value, Collectors.counting()));
    }
}
