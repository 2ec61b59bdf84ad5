package dev.coppice.driver.preview;

import static java.util.Objects.requireNonNull;

import dev.coppice.driver.JobContext;
import dev.coppice.driver.SplitPlanner;
import dev.coppice.driver.cluster.InProcessStages;
import dev.coppice.driver.cluster.Stages;
import dev.coppice.driver.training.FeaturePreview;
import dev.coppice.driver.transform.TransformJob;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.inspect.DatasetInspector;
import dev.coppice.lib.pipeline.FittedPipeline;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.steps.StepCompiler;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StorageSettings;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.PipelinePlan;
import dev.coppice.messages.preview.FeatureRun;
import dev.coppice.messages.preview.PreviewRun;
import dev.coppice.messages.preview.SampleSize;
import dev.coppice.messages.transform.TransformPlan;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Previews steps by running a {@code transform} job in this process, on samples and in the scratch folder. So every step
 * has a preview, and it is made by the code that a job runs.
 */
public final class StepPreviewer implements AutoCloseable {
    private static final int ROWS = 1 << 15;
    private static final int CELLS = 1 << 20;

    /** A dataset that a step names is taken whole up to this size, since a sample of it would lack most keys. */
    private static final int OTHER_CELLS = 1 << 22;

    private static final Duration TIME_LIMIT = Duration.ofSeconds(30);

    private final Storage source;
    private final Storage local;
    private final FrameSettings settings;
    private final DatasetInspector inspector;
    private final Samples samples;

    public StepPreviewer(StorageSettings storage, FrameSettings settings) {
        this.settings = settings;
        source = new Storage(storage);
        // A saved pipeline's vocabularies are read where they lie.
        List<String> roots = source.isRemote(Location.stored("pipelines")) ? List.of() : List.of(storage.rootUri());
        String folder = Path.of(settings.scratchDir(), "previews").toUri().toString();
        local = new Storage(new StorageSettings(folder, null, roots, storage.connections(), storage.cacheBytes()));
        inspector = new DatasetInspector(local, settings);
        samples = new Samples(source, local, inspector, settings);
    }

    public PreviewRun run(DriverRequest.PreviewSteps request) {
        return inFolder((folder, throwIfLate) -> new Run(request, folder, throwIfLate).answer());
    }

    public FeatureRun run(DriverRequest.PreviewFeatures request, FeaturePreview preview) {
        try {
            return inFolder((folder, throwIfLate) -> {
                Samples.Sample own = sample(request.trainPlan().snapshot(), 0, throwIfLate);
                boolean whole = own.size().whole();
                Map<String, Snapshot> lookups = new HashMap<>();
                for (Map.Entry<String, Snapshot> lookup : request.lookups().entrySet()) {
                    Samples.Sample other = sample(lookup.getValue(), OTHER_CELLS, throwIfLate);
                    lookups.put(lookup.getKey(), other.copy());
                    whole &= other.size().whole();
                }
                FittedPipeline steps = new FittedPipeline(request.steps().steps(), archives(request.steps()));
                return preview.on(
                        own.copy(), whole, new PipelinePlan(steps, lookups, folder, null), context(throwIfLate));
            });
        } catch (CoppiceException e) {
            return switch (e.code()) {
                case INVALID_DATA, TOO_LARGE, TIMED_OUT -> preview.withoutSample(e.getMessage());
                default -> throw e;
            };
        }
    }

    /** Gives the work a folder that lasts as long as it does, and a check of its time. */
    private synchronized <T> T inFolder(BiFunction<Location, Runnable, T> work) {
        long deadline = System.nanoTime() + TIME_LIMIT.toNanos();
        Runnable throwIfLate = () -> {
            if (System.nanoTime() - deadline > 0) {
                throw new CoppiceException(
                        ErrorCode.TIMED_OUT,
                        "The preview took more than %d seconds. Run these steps in a transform job."
                                .formatted(TIME_LIMIT.toSeconds()));
            }
        };
        Location folder = Location.stored("work/" + UUID.randomUUID());
        try {
            return work.apply(folder, throwIfLate);
        } finally {
            local.delete(folder);
            samples.trim();
        }
    }

    /** The usual sample, or all the rows if they have at most {@code wholeCells} values. */
    private Samples.Sample sample(Snapshot snapshot, int wholeCells, Runnable throwIfLate) {
        int columns = snapshot.schema().size();
        boolean fits = wholeCells > 0 && snapshot.rows() <= wholeCells / columns;
        return samples.of(snapshot, fits ? wholeCells / columns : Math.min(ROWS, CELLS / columns), throwIfLate);
    }

    private JobContext context(Runnable throwIfLate) {
        Stages stages = new InProcessStages(local, settings, throwIfLate);
        return new JobContext(stages, local, inspector, new SplitPlanner(stages));
    }

    private List<Location> archives(FittedPipeline steps) {
        return steps.archives().stream().map(source::absolute).toList();
    }

    private final class Run {
        private final DriverRequest.PreviewSteps request;
        private final Location folder;
        private final JobContext context;
        private final Map<String, Snapshot> inputs = new HashMap<>();
        private final Map<String, SampleSize> sizes = new HashMap<>();
        private final List<String> warnings = new ArrayList<>();

        Run(DriverRequest.PreviewSteps request, Location folder, Runnable throwIfLate) {
            this.request = request;
            this.folder = folder;
            context = context(throwIfLate);
            request.inputs().forEach((name, snapshot) -> {
                boolean own = name.equals(request.transform().dataset());
                Samples.Sample sample = sample(snapshot, own ? 0 : OTHER_CELLS, throwIfLate);
                inputs.put(name, sample.copy());
                sizes.put(name, sample.size());
                warnings.addAll(sample.warnings());
            });
        }

        PreviewRun answer() {
            List<Step> steps =
                    request.steps().steps().stream().map(this::lenient).toList();
            TransformPlan.Done done;
            try {
                done = transform(steps);
            } catch (CoppiceException e) {
                throw e.code() == ErrorCode.INVALID_DATA || e.code() == ErrorCode.TOO_LARGE ? placed(e, steps) : e;
            }
            return new PreviewRun(
                    Preview.head(requireNonNull(done.output()), request.limit(), inspector),
                    done.result(),
                    sizes,
                    warnings);
        }

        /** That a sample of the other dataset lacks a key does not mean that a job would fail. */
        private Step lenient(Step step) {
            return step instanceof Step.Join join
                            && join.how() == null
                            && !requireNonNull(sizes.get(join.dataset())).whole()
                    ? new Step.Join(
                            join.dataset(),
                            join.on(),
                            Step.How.LEFT,
                            join.allowRepeatedKeys(),
                            join.columns(),
                            join.suffix())
                    : step;
        }

        /** A job's error about its data names no step. It is the first at which the steps so far fail alike. */
        private CoppiceException placed(CoppiceException failure, List<Step> steps) {
            for (int i = request.savedSteps(); i < steps.size(); i++) {
                try {
                    var _ = transform(steps.subList(0, i + 1));
                } catch (CoppiceException e) {
                    if (e.getMessage().equals(failure.getMessage())) {
                        String place = StepCompiler.place(steps.get(i), i - request.savedSteps());
                        return new CoppiceException(e.code(), "In " + place + ": " + e.getMessage(), e);
                    }
                }
            }
            return failure;
        }

        private TransformPlan.Done transform(List<Step> steps) {
            Location own = folder.child(UUID.randomUUID().toString());
            List<Location> archives = archives(request.steps());
            List<Step> all = request.unsupported().isEmpty()
                    ? steps
                    : Stream.concat(steps.stream(), Stream.of(new Step.Drop(request.unsupported())))
                            .toList();
            PipelinePlan pipeline =
                    new PipelinePlan(new FittedPipeline(all, archives), inputs, own.child("work"), null);
            return TransformJob.run(
                    new DriverRequest.Transform(
                            new TransformPlan(request.transform(), inputs, pipeline, own.child("output"))),
                    context);
        }
    }

    @Override
    public void close() {
        inspector.close();
    }
}
