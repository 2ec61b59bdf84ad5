package dev.coppice.lib.frame.keyed;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.frame.FittedStatistic;
import dev.coppice.lib.frame.Fitter;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.ScratchFiles;
import dev.coppice.lib.pipeline.FittedPipeline;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.keyed.KeyedFit;
import dev.coppice.lib.pipeline.keyed.LookupStep;
import dev.coppice.lib.pipeline.steps.KeyedTable;
import dev.coppice.lib.pipeline.steps.Statistic;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.steps.StepCompiler;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One pass over some rows that gives keyed steps their tables. Each worker has its {@link Fitter} group its own rows, and
 * each table is then built by one worker, of all their blocks.
 *
 * @param label the job's, whose rows take no part if they lack it
 * @param source the lookup whose dataset the scan reads, or null if it reads the job's rows
 */
public record KeyedPass(
        Scan scan, @Nullable String label, @Nullable Source source) {
    /** A lookup, and its index among the steps. */
    public record Source(Step.Lookup lookup, int step) {}

    /** A pass for each lookup whose dataset is still to be read, without its splits. */
    public static List<KeyedPass> ofLookups(List<Step> steps, Map<String, Snapshot> datasets) {
        return IntStream.range(0, steps.size())
                .boxed()
                .flatMap(index -> LookupStep.unread(steps.get(index)).stream()
                        .map(lookup -> new KeyedPass(
                                new Scan(
                                        requireNonNull(datasets.get(lookup.dataset())),
                                        List.of(),
                                        List.of(),
                                        new Holdout.None()),
                                null,
                                new Source(lookup, index))))
                .toList();
    }

    /** The pass for the scan's own steps that are ready to be fitted, which may be none. */
    public static KeyedPass ofRows(Scan scan, @Nullable String label) {
        return new KeyedPass(scan, label, null);
    }

    public KeyedPass withSplits(List<Split> splits) {
        return new KeyedPass(scan.withSplits(splits), label, source);
    }

    public List<KeyedFit> fits() {
        return source != null
                ? List.of(LookupStep.fit(
                        source.lookup, source.step, scan.snapshot().schema()))
                : scan.compile().keyedFits(label);
    }

    /** Makes one fit's table of every worker's blocks, and stores it as an archive in the folder. */
    public FittedStatistic build(
            KeyedFit fit, List<Path> blocks, Fitter fitter, ScratchFiles scratch, Storage storage, Location folder) {
        try (TableFiles files = new TableFiles(fit, scratch)) {
            GroupedRows rows = new GroupedRows(fitter, fit, blocks);
            TableBuilder builder = switch (fit.how()) {
                case Step.Lookup read ->
                    new LookupTable(
                            fit,
                            files,
                            read,
                            LookupStep.read(read, scan.snapshot().schema(), StepCompiler.place(read, fit.step())));
                case Step.TargetEncode encode -> new TargetTable(fit, files, encode, rows);
                case Step.GroupStats stats -> new GroupStatsTable(fit, files, stats);
            };
            KeyedTable table = builder.build(rows, source == null ? scan.snapshot() : null);
            return new FittedStatistic(table, files.store(storage, folder), builder.warning());
        }
    }

    /** The tables of all its fits, from one executor that reads every row. */
    public List<FittedStatistic> runAlone(Fitter fitter, ScratchFiles scratch, Storage storage, Location folder) {
        List<KeyedFit> fits = fits();
        Map<Integer, List<Path>> blocks = new HashMap<>();
        var _ = fitter.group(scan, fits, scratch.keeping(blocks));
        return IntStream.range(0, fits.size())
                .mapToObj(i -> build(fits.get(i), blocks.getOrDefault(i, List.of()), fitter, scratch, storage, folder))
                .toList();
    }

    /** The pipeline once each of the {@link #fits} has its table. */
    public FittedPipeline settle(FittedPipeline pipeline, List<FittedStatistic> tables) {
        List<KeyedFit> fits = fits();
        List<Step> steps = new ArrayList<>(pipeline.steps());
        Map<Integer, Map<String, Statistic>> byStep = new HashMap<>();
        for (int i = 0; i < fits.size(); i++) {
            KeyedFit fit = fits.get(i);
            Map<String, Statistic> state = byStep.computeIfAbsent(fit.step(), _ -> new LinkedHashMap<>());
            state.put(fit.name(), tables.get(i).statistic());
            steps.set(fit.step(), new Step.Fitted(fit.how(), Collections.unmodifiableMap(state)));
        }
        return new FittedPipeline(
                steps,
                Stream.concat(
                                pipeline.archives().stream(),
                                tables.stream().map(table -> requireNonNull(table.archive())))
                        .toList());
    }
}
