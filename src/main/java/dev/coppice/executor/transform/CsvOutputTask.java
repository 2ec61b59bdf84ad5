package dev.coppice.executor.transform;

import dev.coppice.executor.Task;
import dev.coppice.executor.TaskContext;
import dev.coppice.lib.csv.CsvBatchWriter;
import dev.coppice.lib.csv.Formulas;
import dev.coppice.lib.csv.VerbatimCsv;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.dataset.Splits;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.Parallel;
import dev.coppice.lib.frame.ScratchFiles;
import dev.coppice.lib.frame.export.DatasetReader;
import dev.coppice.lib.storage.Location;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes some of a job's Parquet files as CSV, each under its own name. It runs on the host, whatever the job's device. */
public record CsvOutputTask() implements Task<CsvOutputTask.Input, CsvOutputTask.Output> {
    /** The memory that reading one file at a time is given. */
    private static final long LANE_BYTES = 256 << 20;

    /** {@code files} are places in the snapshot, whose files lie below {@code source}. */
    public record Input(Snapshot parquet, List<Integer> files, Location source, Location folder) {}

    /** A part's number is its file's place. */
    public record Output(List<PartFiles.Part> parts) {}

    @Override
    public Output run(Input input, TaskContext context) {
        Snapshot parquet = input.parquet();
        Map<Integer, List<Split>> splits =
                Splits.balance(parquet, 1).getFirst().stream().collect(Collectors.groupingBy(Split::file));
        PartFiles parts = new PartFiles(context.storage(), input.folder(), file -> name(input, file));
        FrameSettings settings = context.share();
        int lanes = Math.clamp(settings.memoryBytes() / LANE_BYTES, 1, settings.threads());
        try (DatasetReader reader = new DatasetReader(context.storage(), settings, context::throwIfStopped);
                ScratchFiles scratch = new ScratchFiles(settings)) {
            var _ = Parallel.map(input.files().size(), lanes, i -> {
                int file = input.files().get(i);
                Path local = scratch.fresh();
                try (OutputStream out = Files.newOutputStream(local)) {
                    CsvBatchWriter csv = new CsvBatchWriter(out, parquet.schema(), Formulas.KEEP);
                    reader.read(
                            parquet,
                            splits.getOrDefault(file, List.of()),
                            parquet.schema().names(),
                            batch -> {
                                VerbatimCsv.check(batch);
                                csv.write(batch);
                            });
                } catch (IOException e) {
                    throw scratch.failure(e);
                }
                scratch.hand(parts, file, local, parquet.files().get(file).rows());
                return file;
            });
        }
        return new Output(parts.parts());
    }

    private static String name(Input input, int file) {
        String path = input.parquet().files().get(file).file().location().path();
        return path.substring(input.source().path().length() + 1).replaceFirst("(\\.parquet)?$", ".csv");
    }
}
