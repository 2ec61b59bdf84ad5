package dev.coppice.service.jobs;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.messages.JobRequest;
import dev.coppice.service.catalog.Database;
import dev.coppice.service.catalog.Dataset;
import dev.coppice.service.catalog.DatasetCatalog;
import dev.coppice.service.catalog.Job;
import dev.coppice.service.catalog.JobCatalog;
import dev.coppice.service.catalog.JobPins;
import dev.coppice.service.catalog.PipelineCatalog;
import dev.coppice.service.catalog.PipelineVersion;
import dev.coppice.service.jobs.scheduling.CatalogName;
import dev.coppice.service.serving.ModelDirectory;
import dev.coppice.service.serving.StoredModel;
import jakarta.inject.Singleton;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Settles what a job's names stand for, and checks its request against that. It happens at submission, but for what the
 * jobs in its {@code after} are still to write. That is pinned, and the request checked, once they have succeeded.
 */
@Singleton
final class JobPinning {
    /** The versions of models that a request names. They are read before the catalog is held, since that takes long. */
    record Models(Optional<StoredModel> used, List<StoredModel> listed) {}

    private final Database database;
    private final JobCatalog jobs;
    private final JobPins pins;
    private final DatasetCatalog datasets;
    private final PipelineCatalog pipelines;
    private final ModelDirectory models;
    private final JobHandlers handlers;
    private final JobNames names;

    JobPinning(
            Database database,
            JobCatalog jobs,
            JobPins pins,
            DatasetCatalog datasets,
            PipelineCatalog pipelines,
            ModelDirectory models,
            JobHandlers handlers,
            JobNames names) {
        this.database = database;
        this.jobs = jobs;
        this.pins = pins;
        this.datasets = datasets;
        this.pipelines = pipelines;
        this.models = models;
        this.handlers = handlers;
        this.names = names;
    }

    /** Reads the models that are not {@code awaited}. A list is pinned whole, so one awaited model leaves it for later. */
    Models readModels(JobRequest request, Set<CatalogName> awaited) {
        JobHandler<JobRequest> handler = handlers.of(request);
        List<StoredModel> listed = handler.models(request).stream()
                .filter(reference -> !awaited.contains(CatalogName.model(reference)))
                .map(this::readListed)
                .toList();
        return new Models(
                handler.model(request)
                        .filter(reference -> !awaited.contains(CatalogName.model(reference)))
                        .map(reference -> named(() -> models.readAfresh(reference))),
                listed.size() == handler.models(request).size() ? listed : List.of());
    }

    /** Throws what a submission would get now, and pins nothing. */
    PinnedInputs check(JobRequest request) {
        Models found = readModels(request, Set.of());
        Map<String, Snapshot> snapshots = new HashMap<>();
        for (String name : handlers.of(request).inputs(request, found.used())) {
            snapshots.put(name, named(() -> datasets.get(name)).snapshot());
        }
        PinnedInputs inputs = new PinnedInputs(snapshots, found.used(), found.listed());
        handlers.of(request).check(request, inputs);
        return inputs;
    }

    /** Call it in the transaction of a submission. {@code add} adds the job, once its request has passed. */
    long pinAtSubmission(JobRequest request, Models found, Set<CatalogName> awaited, LongSupplier add) {
        return pin(request, found, Map.of(), Optional.ofNullable(request.appliedPipeline()), awaited, add);
    }

    /** Pins what a job has awaited, or throws what its submission would now get. */
    void pinTheRest(Job job, JobRequest request) {
        JobHandler<JobRequest> handler = handlers.of(request);
        Models found = new Models(
                Optional.ofNullable(job.model())
                        .or(() -> handler.model(request))
                        .map(reference -> named(() -> models.readAfresh(reference))),
                (job.models().isEmpty() ? handler.models(request) : job.models())
                        .stream().map(this::readListed).toList());
        Optional<String> pipeline =
                Optional.ofNullable(job.pipeline()).or(() -> Optional.ofNullable(request.appliedPipeline()));
        // A job that was cancelled meanwhile would keep its pins for good.
        var _ = database.atomically(() -> jobs.get(job.id()).state().ended()
                ? job.id()
                : pin(request, found, pins.snapshots(job.id()), pipeline, Set.of(), job::id));
    }

    /** What a job has pinned. */
    PinnedInputs of(Job job) {
        return new PinnedInputs(
                pins.snapshots(job.id()),
                Optional.ofNullable(job.model()).map(models::readAfresh),
                job.models().stream().map(models::readAfresh).toList());
    }

    private long pin(
            JobRequest request,
            Models found,
            Map<String, Snapshot> pinned,
            Optional<String> pipeline,
            Set<CatalogName> awaited,
            LongSupplier job) {
        List<String> inputs = handlers.of(request).inputs(request, found.used());
        List<Dataset> fresh = inputs.stream()
                .filter(name -> !pinned.containsKey(name) && !awaited.contains(CatalogName.dataset(name)))
                .map(name -> named(() -> datasets.get(name)))
                .toList();
        Map<String, Snapshot> snapshots = new HashMap<>(pinned);
        fresh.forEach(dataset -> snapshots.put(dataset.name(), dataset.snapshot()));
        boolean complete = snapshots.keySet().containsAll(inputs) && Collections.disjoint(awaited, names.read(request));
        if (complete) {
            handlers.of(request).check(request, new PinnedInputs(snapshots, found.used(), found.listed()));
        }
        Optional<PipelineVersion> applied = pipeline.filter(name -> !awaited.contains(CatalogName.pipeline(name)))
                .map(name -> named(() -> pipelines.get(name)));

        long id = job.getAsLong();
        fresh.forEach(dataset -> pins.pinDataset(id, dataset));
        found.used().ifPresent(model -> pins.pinModel(id, model.version()));
        if (!found.listed().isEmpty()) {
            pins.pinModels(id, found.listed().stream().map(StoredModel::version).toList());
        }
        applied.ifPresent(version -> pins.pinPipeline(id, version));
        pins.setAwaitsInputs(id, !complete);
        return id;
    }

    private StoredModel readListed(String reference) {
        try {
            return named(() -> models.readAfresh(reference));
        } catch (CoppiceException e) {
            throw new CoppiceException(e.code(), "Cannot use '" + reference + "' in 'models'. " + e.getMessage(), e);
        }
    }

    private static <T> T named(Supplier<T> lookup) {
        try {
            return lookup.get();
        } catch (CoppiceException e) {
            // The route exists; it is the request that is wrong.
            throw e.code() == ErrorCode.NOT_FOUND
                    ? new CoppiceException(ErrorCode.INVALID_REQUEST, e.getMessage(), e)
                    : e;
        }
    }
}
