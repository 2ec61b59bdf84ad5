package dev.coppice.service.jobs;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Names;
import dev.coppice.lib.error.Suggestions;
import dev.coppice.lib.pipeline.FittedPipeline;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.Segment;
import dev.coppice.lib.pipeline.keyed.LookupStep;
import dev.coppice.lib.pipeline.steps.Statistic;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.steps.StepTimeZones;
import dev.coppice.lib.pipeline.vocabulary.Vocabulary;
import dev.coppice.lib.pipeline.vocabulary.VocabularyStore;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.table.Schema;
import dev.coppice.messages.PipelinePlan;
import dev.coppice.messages.PipelineRequest;
import dev.coppice.messages.PipelineVersions;
import dev.coppice.messages.SavedPipeline;
import dev.coppice.service.catalog.Database;
import dev.coppice.service.catalog.OrphanFiles;
import dev.coppice.service.catalog.PipelineCatalog;
import dev.coppice.service.catalog.PipelineVersion;
import jakarta.inject.Singleton;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Saved pipelines, and their part in the jobs that apply or save one. */
@Singleton
public final class SavedPipelines {
    private final PipelineCatalog catalog;
    private final Storage storage;
    private final Database database;
    private final OrphanFiles orphans;

    SavedPipelines(PipelineCatalog catalog, Storage storage, Database database, OrphanFiles orphans) {
        this.database = database;
        this.orphans = orphans;
        this.catalog = catalog;
        this.storage = storage;
    }

    /** Deletes one version, or with a bare name all of them. */
    public void delete(String reference) {
        database.atomically(() -> catalog.delete(reference).stream()
                        .map(version -> orphans.claim(version.pipeline().archive(), null))
                        .toList())
                .forEach(OrphanFiles.Claim::close);
    }

    /** The vocabulary that the last {@code categorify} step of a column has for it. */
    public Vocabulary vocabulary(PipelineVersion version, String column) {
        Map<String, Statistic.Codes> coded = new LinkedHashMap<>();
        for (Step step : version.pipeline().steps()) {
            if (step instanceof Step.Fitted fitted && fitted.step() instanceof Step.Categorify) {
                fitted.columns().forEach((name, codes) -> coded.put(Schema.key(name), (Statistic.Codes) codes));
            }
        }
        Statistic.Codes codes = coded.get(Schema.key(column));
        if (codes == null) {
            throw new CoppiceException(
                    ErrorCode.NOT_FOUND,
                    "Pipeline %s has no vocabulary for '%s'. %s"
                            .formatted(version.reference(), column, Suggestions.hint(column, coded.keySet())));
        }
        return VocabularyStore.inMemory()
                .load(storage, version.pipeline().archive(), codes.vocabulary()::equals)
                .get(codes);
    }

    /** Checks a request's steps at its submission, and gives them after those of any saved pipeline. */
    public List<Step> check(PipelineRequest request, Map<String, Snapshot> inputs) {
        return check(
                request,
                inputs,
                (schema, steps) -> Segment.output(
                        schema,
                        steps,
                        dataset -> requireNonNull(inputs.get(dataset)).schema()));
    }

    /** As {@link #check}, for a job that cannot run whole-table steps. */
    public List<Step> checkRowWise(PipelineRequest request, Map<String, Snapshot> inputs) {
        return check(
                request,
                inputs,
                (schema, steps) ->
                        Plan.compile(schema, steps, new Holdout.None()).output());
    }

    /** As {@link #check}, for steps that will join others before they can be compiled. */
    public List<Step> checkUncompiled(PipelineRequest request, Map<String, Snapshot> inputs) {
        return check(request, inputs, (schema, _) -> schema);
    }

    private List<Step> check(
            PipelineRequest request, Map<String, Snapshot> inputs, BiFunction<Schema, List<Step>, Schema> compiler) {
        List<Step> own = requireNonNullElse(request.steps(), List.of());
        for (int i = 0; i < own.size(); i++) {
            if (own.get(i) instanceof Step.Fitted) {
                throw invalidRequest(
                        "Cannot read steps[%d]: 'fitted' is written by jobs. Remove it to fit again, or name a saved 'pipeline'."
                                .formatted(i));
            }
        }
        if (request.savePipeline() != null) {
            Names.checked(request.savePipeline(), "savePipeline");
            if (!Segment.joined(own).isEmpty()) {
                throw invalidRequest(
                        "Cannot save a pipeline with a join or a union, since it would depend on another dataset. Run that step in an earlier job.");
            }
        }
        Schema schema = requireNonNull(inputs.get(request.dataset())).schema();
        PipelineVersion saved = null;
        try {
            saved = version(request.pipeline());
            schema = compiler.apply(schema, start(saved).steps());
        } catch (CoppiceException e) {
            // The route exists; it is the request that is wrong.
            throw new CoppiceException(
                    e.code() == ErrorCode.NOT_FOUND ? ErrorCode.INVALID_REQUEST : e.code(),
                    saved == null
                            ? e.getMessage()
                            : "Cannot apply the pipeline %s to '%s'. %s"
                                    .formatted(saved.reference(), request.dataset(), e.getMessage()),
                    e);
        }
        List<Step> bound = PinnedLookups.bind(own, inputs);
        var _ = compiler.apply(schema, bound);
        return start(saved).then(bound).steps();
    }

    /** The steps of an attempt, from the version that the job pinned. */
    public PipelinePlan begin(PipelineRequest request, JobAttempt attempt) {
        Map<String, Snapshot> lookups = LookupStep.datasets(request.steps()).stream()
                .collect(Collectors.toMap(name -> name, name -> attempt.pinned().dataset(name)));
        List<Step> own = PinnedLookups.bind(StepTimeZones.pin(requireNonNullElse(request.steps(), List.of())), lookups);
        return new PipelinePlan(
                start(version(attempt.job().pipeline())).then(own),
                lookups,
                attempt.output(Location.stored("work/" + UUID.randomUUID())),
                request.savePipeline() == null
                        ? null
                        : attempt.output(Location.stored("pipelines/" + UUID.randomUUID() + ".zip")));
    }

    /** Registers what the job saved. Call it in the transaction that ends the job. */
    public @Nullable PipelineVersions commit(
            PipelineRequest request, JobAttempt attempt, @Nullable SavedPipeline saved) {
        PipelineVersion applied = version(attempt.job().pipeline());
        PipelineVersion added = saved == null
                ? null
                : catalog.add(
                        requireNonNull(request.savePipeline()),
                        saved,
                        attempt.job().id(),
                        request.dataset());
        return applied == null && added == null
                ? null
                : new PipelineVersions(
                        applied == null ? null : applied.reference(), added == null ? null : added.reference());
    }

    private @Nullable PipelineVersion version(@Nullable String reference) {
        return reference == null ? null : catalog.get(reference);
    }

    private static FittedPipeline start(@Nullable PipelineVersion saved) {
        return saved == null
                ? FittedPipeline.EMPTY
                : new FittedPipeline(
                        saved.pipeline().steps(), List.of(saved.pipeline().archive()));
    }
}
