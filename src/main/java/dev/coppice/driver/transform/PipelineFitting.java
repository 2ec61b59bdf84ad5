package dev.coppice.driver.transform;

import static java.util.Objects.requireNonNull;

import dev.coppice.driver.JobContext;
import dev.coppice.driver.cluster.WorkerAllocation;
import dev.coppice.executor.transform.FitTask;
import dev.coppice.executor.transform.KeyedFitTask;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.frame.FittedStatistic;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.Summary;
import dev.coppice.lib.frame.keyed.KeyedPass;
import dev.coppice.lib.json.StoredFormat;
import dev.coppice.lib.pipeline.Fit;
import dev.coppice.lib.pipeline.FittedPipeline;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Segment;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.vocabulary.VocabularyStore;
import dev.coppice.lib.pipeline.vocabulary.ZipFiles;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.table.Schema;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.PipelinePlan;
import dev.coppice.messages.SavedPipeline;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fits a job's steps, on the driver. Closing it deletes the job's work folder, with the vocabularies in it. */
public final class PipelineFitting implements AutoCloseable {
    private final JobContext context;
    private final WorkerAllocation allocation;
    private final PipelinePlan pipelinePlan;
    private final List<String> warnings = new ArrayList<>();
    /** The tables of the lookups that have been read, by their steps. */
    private final Map<Step, List<FittedStatistic>> lookups = new HashMap<>();

    private long nanos;

    public PipelineFitting(JobContext context, WorkerAllocation allocation, PipelinePlan pipelinePlan) {
        this.context = context;
        this.allocation = allocation;
        this.pipelinePlan = pipelinePlan;
    }

    /** The pipeline with each lookup's dataset read into its table. None is read twice. */
    public FittedPipeline readLookups(FittedPipeline start) {
        long begun = System.nanoTime();
        FittedPipeline pipeline = start;
        for (KeyedPass pass : KeyedPass.ofLookups(start.steps(), pipelinePlan.lookups())) {
            pipeline = pass.settle(
                    pipeline,
                    lookups.computeIfAbsent(requireNonNull(pass.source()).lookup(), _ -> run(pass, 0.01)));
        }
        nanos += System.nanoTime() - begun;
        return pipeline;
    }

    private List<FittedStatistic> run(KeyedPass pass, double progress) {
        context.stages().report(JobEvent.phase("fitting", progress));
        List<KeyedFitTask.Output> outputs = context.stages()
                .shuffle(
                        new KeyedFitTask(),
                        context.splits().shares(pass.scan().snapshot(), allocation.workers()).stream()
                                .map(splits -> new KeyedFitTask.Input(
                                        pass.withSplits(splits),
                                        pipelinePlan.workFolder(),
                                        allocation.device(),
                                        allocation.workers()))
                                .toList());
        long badRows = outputs.stream().mapToLong(KeyedFitTask.Output::badRows).sum();
        if (badRows > 0 && pass.source() instanceof KeyedPass.Source(Step.Lookup lookup, int _)) {
            warnings.add("%d bad row(s) of '%s' were skipped, so its lookup lacks them."
                    .formatted(badRows, lookup.dataset()));
        }
        SortedMap<Integer, FittedStatistic> tables = new TreeMap<>();
        outputs.forEach(output -> tables.putAll(output.tables()));
        tables.values().stream()
                .flatMap(each -> Stream.ofNullable(each.warning()))
                .forEach(warnings::add);
        return List.copyOf(tables.values());
    }

    /** One pass over the rows fits every step that waits for no other. The keyed steps have passes of their own. */
    public FittedPipeline fit(
            Snapshot snapshot, FittedPipeline start, Holdout holdout, @Nullable String label, double progress) {
        FittedPipeline pipeline = readLookups(start);
        long begun = System.nanoTime();
        while (true) {
            Scan all = new Scan(snapshot, List.of(), pipeline.steps(), holdout, pipeline.archives());
            KeyedPass keyed = KeyedPass.ofRows(all, label);
            if (!keyed.fits().isEmpty()) {
                pipeline = keyed.settle(pipeline, run(keyed, progress));
                continue;
            }
            List<Fit> fits = all.compile().fits(label);
            if (fits.isEmpty()) {
                nanos += System.nanoTime() - begun;
                return pipeline;
            }
            context.stages().report(JobEvent.phase("fitting", progress));
            List<FitTask.Output> outputs = context.stages()
                    .shuffle(
                            new FitTask(),
                            context.splits().shares(snapshot, allocation.workers()).stream()
                                    .map(splits -> new FitTask.Input(
                                            all.withSplits(splits),
                                            label,
                                            pipelinePlan.workFolder(),
                                            allocation.device(),
                                            allocation.workers()))
                                    .toList());
            List<FittedStatistic> learnt = IntStream.range(0, fits.size())
                    .mapToObj(i -> learnt(fits.get(i), i, outputs))
                    .toList();
            learnt.stream().flatMap(each -> Stream.ofNullable(each.warning())).forEach(warnings::add);
            pipeline = FittedStatistic.settle(pipeline, fits, learnt);
        }
    }

    private static FittedStatistic learnt(Fit fit, int index, List<FitTask.Output> outputs) {
        return outputs.stream()
                .flatMap(output -> Stream.ofNullable(output.learnt().get(index)))
                .findAny()
                .orElseGet(() -> FittedStatistic.of(
                        fit,
                        outputs.stream()
                                .map(output -> output.moments().get(index))
                                .reduce(Summary.Moments.NONE, Summary.Moments::plus)));
    }

    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    double seconds() {
        return Duration.ofNanos(nanos).toMillis() / 1000.0;
    }

    /** What the pipeline is shipped with. */
    public VocabularyStore vocabularies(FittedPipeline pipeline) {
        Set<String> shipped = Set.copyOf(VocabularyStore.usedBy(pipeline.steps()));
        VocabularyStore store = VocabularyStore.spillingTo(Path.of(System.getProperty("java.io.tmpdir")));
        pipeline.archives().forEach(archive -> store.load(context.storage(), archive, shipped::contains));
        return store;
    }

    /** Writes the pipeline's vocabularies to one archive, if the job is to save it. */
    public @Nullable SavedPipeline save(Schema columns, FittedPipeline pipeline) {
        Location archive = pipelinePlan.archive();
        if (archive == null) {
            return null;
        }
        ZipFiles.write(context.storage(), archive, zip -> vocabularies(pipeline).write(pipeline.steps(), zip));
        Schema output = Segment.output(columns, pipeline.steps(), _ -> columns);
        return new SavedPipeline(
                StoredFormat.SAVED_PIPELINE.version(), columns, Step.forServing(pipeline.steps()), output, archive);
    }

    @Override
    public void close() {
        context.storage().delete(pipelinePlan.workFolder());
    }
}
