package dev.coppice.lib.frame;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.dataset.Splits;
import dev.coppice.lib.frame.keyed.KeyedPass;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.pipeline.FittedPipeline;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.keyed.KeyedFit;
import dev.coppice.lib.pipeline.keyed.LookupStep;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.storage.Location;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Fits keyed steps as a job does, with one executor in the place of each worker. */
public final class KeyedFitting {
    private final TestFiles files;
    private final FrameExecutor executor;
    private final int workers;
    private final List<String> warnings = new ArrayList<>();

    public KeyedFitting(TestFiles files, FrameExecutor executor, int workers) {
        this.files = files;
        this.executor = executor;
        this.workers = workers;
    }

    public List<String> warnings() {
        return warnings;
    }

    /** Lookups read {@code other}, under any name. */
    public FittedPipeline fit(Snapshot rows, List<Step> steps, Holdout holdout, Snapshot other) {
        FittedPipeline pipeline = FittedPipeline.EMPTY.then(LookupStep.bind(steps, _ -> other.schema()));
        Map<String, Snapshot> datasets =
                LookupStep.datasets(steps).stream().collect(Collectors.toMap(name -> name, _ -> other));
        for (KeyedPass pass : KeyedPass.ofLookups(pipeline.steps(), datasets)) {
            pipeline = run(pass, pipeline);
        }
        while (true) {
            KeyedPass pass =
                    KeyedPass.ofRows(new Scan(rows, List.of(), pipeline.steps(), holdout, pipeline.archives()), null);
            if (pass.fits().isEmpty()) {
                return pipeline;
            }
            pipeline = run(pass, pipeline);
        }
    }

    /** The pass and the steps go through JSON, as they do between processes. */
    private FittedPipeline run(KeyedPass planned, FittedPipeline pipeline) {
        KeyedPass pass = Json.read(Json.write(planned), KeyedPass.class);
        List<KeyedFit> fits = pass.fits();
        Map<Integer, List<Path>> blocks = new HashMap<>();
        try (ScratchFiles scratch = new ScratchFiles(files.settings())) {
            for (List<Split> share : Splits.balance(pass.scan().snapshot(), workers)) {
                var _ = executor.fitter().group(pass.withSplits(share).scan(), fits, scratch.keeping(blocks));
            }
            List<FittedStatistic> tables = IntStream.range(0, fits.size())
                    .mapToObj(i -> pass.build(
                            fits.get(i),
                            blocks.getOrDefault(i, List.of()),
                            executor.fitter(),
                            scratch,
                            files.storage(),
                            Location.stored("fit")))
                    .toList();
            tables.stream()
                    .map(FittedStatistic::warning)
                    .filter(Objects::nonNull)
                    .forEach(warnings::add);
            return Json.read(Json.write(pass.settle(pipeline, tables)), FittedPipeline.class);
        }
    }
}
