package dev.coppice.service.jobs.evaluate;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.Checks;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Suggestions;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Metrics;
import dev.coppice.lib.model.ModelInputs;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.model.Provenance;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.Recipe;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.Schema;
import dev.coppice.messages.evaluate.EvaluatePlan;
import dev.coppice.messages.evaluate.EvaluateRequest;
import dev.coppice.messages.evaluate.PartialDependenceRequest;
import dev.coppice.messages.evaluate.ShapRequest;
import dev.coppice.service.jobs.PinnedInputs;
import dev.coppice.service.serving.StoredModel;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks an {@code evaluate} job against its versions and its dataset, and settles its defaults. */
final class EvaluatePlanner {
    /** The features of the sampled rows, over all the versions. Every worker holds them. */
    private static final long MAX_SAMPLE_VALUES = 1 << 22;

    /** The means of all the curves, which are stored with the job. */
    private static final long MAX_CURVE_VALUES = 100_000;

    private EvaluatePlanner() {}

    static EvaluatePlan plan(EvaluateRequest request, PinnedInputs pinned) {
        List<StoredModel> models = pinned.models();
        Objectives.Kind kind = ComparableVersions.kind(models);
        Snapshot dataset = pinned.dataset(request.dataset());
        List<String> curves = request.partialDependence() == null
                ? List.of()
                : request.partialDependence().features();

        String fingerprint = Provenance.Data.of(dataset).fingerprint();
        Snapshot snapshot = dataset;
        List<EvaluatePlan.Version> versions = new ArrayList<>();
        for (StoredModel stored : models) {
            // Two versions may read one column of text differently, so each gets its own copy.
            ModelInputs.Binding bound =
                    stored.model().inputs().bindAs("(for models[" + versions.size() + "]) ", snapshot, null);
            snapshot = bound.snapshot();
            checkReadable(snapshot, bound.recipe(), stored.reference() + " in 'models'");
            versions.add(new EvaluatePlan.Version(
                    stored.version().model(),
                    stored.version().version(),
                    stored.version().bundle(),
                    bound.recipe(),
                    positions(curves, bound.recipe().features()),
                    request.shap() != null && stored.model().isExplainable(),
                    trainedOn(stored, fingerprint)));
        }
        EvaluatePlan.Truth truth = SharedLabel.of(request.label(), kind, models, versions, dataset.schema());
        checkReadable(snapshot, truth.recipe(), "'" + truth.label() + "' as the 'label'");
        return new EvaluatePlan(
                request.dataset(),
                snapshot,
                versions,
                truth,
                metrics(requireNonNullElse(request.metrics(), List.of()), kind),
                segments(requireNonNullElse(request.segments(), List.of()), dataset),
                request.partialDependence() == null ? null : dependence(request.partialDependence(), versions, truth),
                request.shap() == null
                        ? 0
                        : sampleRows(request.shap().rows(), ShapRequest.DEFAULT_ROWS, "shap.rows", versions),
                requireNonNullElse(request.device(), Device.AUTO),
                requireNonNullElse(request.workers(), 1));
    }

    private static @Nullable Boolean trainedOn(StoredModel stored, String fingerprint) {
        Provenance.Training training = stored.model().manifest().provenance().training();
        return training == null ? null : training.data().fingerprint().equals(fingerprint);
    }

    private static void checkReadable(Snapshot snapshot, Recipe recipe, String subject) {
        try {
            Plan rows = Plan.compile(snapshot.schema(), List.of(), new Holdout.None());
            var _ = snapshot.select(Program.of(rows.example(recipe)).inputs().names());
        } catch (CoppiceException e) {
            throw naming(subject, e);
        }
    }

    private static List<Column> segments(List<String> names, Snapshot dataset) {
        try {
            return dataset.select(names).columns();
        } catch (CoppiceException e) {
            throw naming("'segments'", e);
        }
    }

    private static CoppiceException naming(String subject, CoppiceException failure) {
        return new CoppiceException(
                failure.code() == ErrorCode.INVALID_DATA ? ErrorCode.INVALID_REQUEST : failure.code(),
                "Cannot use " + subject + ". " + failure.getMessage(),
                failure);
    }

    private static List<String> metrics(List<String> more, Objectives.Kind kind) {
        for (String name : more) {
            // The quantile loss needs a level, which is a parameter of one version's training.
            Checks.that(
                    Metrics.measures(name, kind) && !name.equals("quantile"),
                    "Cannot use %s in 'metrics': it does not compare these versions. Use one such as %s."
                            .formatted(name, String.join(", ", Metrics.usual(kind))));
        }
        return Stream.concat(Metrics.usual(kind).stream(), more.stream())
                .distinct()
                .toList();
    }

    /** Where those of the names stand that are among the features. */
    private static List<Integer> positions(List<String> names, List<Feature> features) {
        List<String> keys =
                features.stream().map(feature -> Schema.key(feature.name())).toList();
        return names.stream()
                .map(name -> keys.indexOf(Schema.key(name)))
                .filter(position -> position >= 0)
                .toList();
    }

    private static EvaluatePlan.Dependence dependence(
            PartialDependenceRequest asked, List<EvaluatePlan.Version> versions, EvaluatePlan.Truth truth) {
        List<Feature> features = versions.stream()
                .filter(version -> !version.curves().isEmpty())
                .flatMap(version -> version.recipe().features().stream())
                .toList();
        for (String name : asked.features()) {
            if (positions(List.of(name), features).isEmpty()) {
                List<String> known = versions.stream()
                        .flatMap(version -> version.recipe().features().stream())
                        .map(Feature::name)
                        .distinct()
                        .toList();
                throw invalidRequest("No version has the feature '%s' of 'partialDependence.features'. %s"
                        .formatted(name, Suggestions.hint(name, known)));
            }
        }
        int points = requireNonNullElse(asked.points(), PartialDependenceRequest.DEFAULT_POINTS);
        long means =
                versions.stream().mapToLong(version -> version.curves().size()).sum() * points * truth.outputs();
        Checks.that(
                means <= MAX_CURVE_VALUES,
                "The curves would hold %d numbers, and may hold %d. Lower 'partialDependence.points', or list fewer features."
                        .formatted(means, MAX_CURVE_VALUES));
        return new EvaluatePlan.Dependence(
                points,
                sampleRows(asked.rows(), PartialDependenceRequest.DEFAULT_ROWS, "partialDependence.rows", versions));
    }

    private static int sampleRows(
            @Nullable Integer asked, int usual, String field, List<EvaluatePlan.Version> versions) {
        int features = versions.stream()
                .filter(EvaluatePlan.Version::needsSample)
                .mapToInt(version -> version.recipe().features().size())
                .sum();
        long most = MAX_SAMPLE_VALUES / Math.max(1, features);
        int rows = requireNonNullElse(asked, (int) Math.min(most, usual));
        Checks.that(
                rows <= most,
                "'%s' may be at most %d, since the versions have %d features between them."
                        .formatted(field, most, features));
        return rows;
    }
}
