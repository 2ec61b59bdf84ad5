package dev.coppice.executor.training;

import dev.coppice.executor.TaskContext;
import dev.coppice.lib.drift.PredictionKind;
import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.kmeans.KMeans;
import dev.coppice.lib.kmeans.Passes;
import dev.coppice.lib.kmeans.Points;
import dev.coppice.lib.model.CentresFile;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Metrics;
import dev.coppice.lib.model.Provenance;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.SideColumn;
import dev.coppice.lib.xgboost.Collective;
import dev.coppice.lib.xgboost.Trainer;
import dev.coppice.lib.xgboost.TrainingSetup;
import dev.coppice.messages.JobEvent;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;

/** One worker's rows, and the k-means that it runs on them with the other workers. All of them make the same calls. Closing it frees the rows. */
public final class WorkerClustering implements AutoCloseable {
    private final long start = System.nanoTime();
    private final TrainingSetup setup;
    private final TaskContext context;
    private final Collective workers;
    private final WorkerRows rows;
    private final Provenance.Rows counts;
    private final List<String> warnings = new ArrayList<>();
    private final long prepared;

    public WorkerClustering(WorkerRows.Input input, TaskContext context, Collective workers) {
        this.setup = input.setup();
        this.context = context;
        this.workers = workers;
        rows = new WorkerRows(input, context);
        try {
            workers.together(rows::prepare);
            counts = rows.count(workers);
            warnings.addAll(SideColumnChecks.check(input.label(), rows.parts(counts), setup, workers));
        } catch (RuntimeException | Error e) {
            rows.close();
            throw e;
        }
        prepared = System.nanoTime();
    }

    public KMeans.Fit fit(Consumer<JobEvent> progress) {
        KMeans.Listener listener = new KMeans.Listener() {
            @Override
            public void throwIfStopped() {
                context.throwIfStopped();
            }

            @Override
            public void seeded() {
                progress.accept(JobEvent.phase("training", TrainingProgress.START));
            }

            @Override
            public void iterationEnded(int iteration, double inertia) {
                progress.accept(new JobEvent(
                        "training",
                        TrainingProgress.at((iteration + 1.0) / setup.rounds()),
                        iteration,
                        Map.of(Metrics.INERTIA, inertia)));
            }
        };
        progress.accept(JobEvent.phase("seeding", TrainingProgress.START));
        return over(
                rows.train(),
                passes -> new KMeans(KMeans.Settings.of(setup.params(), setup.rounds()), passes, workers, listener)
                        .fit(setup.features().stream().map(Feature::name).toList(), counts.train()));
    }

    /** Measures the fit on any held-out rows, and describes it for the driver. */
    WorkerTraining.Output finish(KMeans.Fit fit) {
        warnings.addAll(fit.warnings());
        Map<String, Map<String, Double>> metrics = new LinkedHashMap<>();
        rows.parts(counts)
                .forEach((part, blocks) -> metrics.put(
                        part,
                        Map.of(Metrics.INERTIA, part.equals("train") ? fit.inertia() : inertia(fit, part, blocks))));
        warnings.addAll(FeatureWarnings.ids(setup.features(), rows.train(), setup.device()));
        BaselineRecorder baseline = new BaselineRecorder(PredictionKind.CLUSTER);
        // The sizes are already those of all workers.
        if (workers.rank() == 0) {
            baseline.clustered(
                    fit.sizes(),
                    counts.train()
                            - fit.sizes().stream().mapToLong(Long::longValue).sum());
        }
        boolean spilled = workers.sum(rows.train().spilled() ? 1 : 0)[0] > 0;
        Trainer.Trained trained = new Trainer.Trained(
                CentresFile.write(fit.centres()),
                setup.device(),
                fit.iterations(),
                metrics,
                Map.of(),
                List.of(),
                spilled,
                Trainer.Outputs.PLAIN);
        return new WorkerTraining.Output(
                workers.rank() == 0 ? trained : trained.withoutModel(),
                fit.sizes(),
                setup.params(),
                null,
                WorkerTraining.hash(trained),
                counts,
                rows.report(),
                baseline.finish(rows.train(), setup.features().size(), setup.device()),
                warnings,
                (prepared - start) / 1e9,
                (System.nanoTime() - prepared) / 1e9);
    }

    private double inertia(KMeans.Fit fit, String part, Blocks blocks) {
        long all = part.equals("test") ? Objects.requireNonNull(counts.test()) : counts.validation();
        KMeans.Measured measured = over(blocks, passes -> KMeans.measure(fit.centres(), passes, workers, all));
        if (measured.rows() < all) {
            warnings.add(
                    "%d of the %s rows lack every feature or lie too far away to measure, and add nothing to their inertia."
                            .formatted(all - measured.rows(), part));
        }
        return measured.inertia();
    }

    private <T> T over(Blocks blocks, Function<Passes, T> work) {
        Points points = visitor -> {
            for (int i = 0; i < blocks.size(); i++) {
                try (Block block = blocks.open(i)) {
                    visitor.accept(new Points.Chunk(
                            block.rows(),
                            block.features(),
                            block.address(SideColumn.LABEL),
                            block.address(SideColumn.WEIGHT)));
                }
            }
        };
        List<Passes> opened = new ArrayList<>();
        try {
            // One worker's GPU may have no room for it.
            workers.together(() -> opened.add(
                    setup.device() == Device.CUDA
                            ? Passes.onGpu(points, context::throwIfStopped)
                            : Passes.onCpu(points, context.share().threads(), context::throwIfStopped)));
            return work.apply(opened.getFirst());
        } finally {
            opened.forEach(Passes::close);
        }
    }

    public Blocks trainingRows() {
        return rows.train();
    }

    @Override
    public void close() {
        rows.close();
    }
}
