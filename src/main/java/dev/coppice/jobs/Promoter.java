package dev.coppice.jobs;

import dev.coppice.catalog.ModelCatalog;
import dev.coppice.catalog.ModelVersion;
import dev.coppice.error.CoppiceException;
import dev.coppice.error.Futures;
import dev.coppice.forest.Output;
import dev.coppice.model.Classes;
import dev.coppice.model.Model;
import dev.coppice.model.ModelBundle;
import dev.coppice.model.Outcomes;
import dev.coppice.serving.Compatibility;
import dev.coppice.serving.ModelDirectory;
import dev.coppice.serving.ModelPublisher;
import dev.coppice.serving.Served;
import dev.coppice.spec.DriverRequest;
import dev.coppice.spec.JobEvent;
import dev.coppice.spec.PromotionResult;
import dev.coppice.spec.TrainRequest;
import dev.coppice.storage.Storage;
import dev.coppice.table.ColumnType;
import jakarta.inject.Singleton;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Carries out a job's {@code promote}: it compares the new version with the alias's own, and then moves the alias or not. */
@Singleton
final class Promoter {
    private final ModelCatalog catalog;
    private final ModelDirectory models;
    private final ModelPublisher publisher;
    private final Storage storage;

    Promoter(ModelCatalog catalog, ModelDirectory models, ModelPublisher publisher, Storage storage) {
        this.catalog = catalog;
        this.models = models;
        this.publisher = publisher;
        this.storage = storage;
    }

    /** Call it once the bundle is stored, so that it meets the version that has the alias by then. */
    PromotionResult decide(TrainRequest.Promotion asked, DriverRequest.Train work, Attempt attempt) {
        String metric = asked.metric();
        if (metric == null) {
            return new Gate(asked, null).unmeasured(true, "No comparison was asked for.");
        }
        ModelVersion present = aliased(work.task().request().model(), asked.alias());
        if (present == null) {
            return new Gate(asked, null).unmeasured(true, "The alias had no version to compare with.");
        }
        Gate gate = new Gate(asked, present.version());
        attempt.report(JobEvent.phase("comparing", 0.96));
        try {
            Model fresh = new Model(ModelBundle.read(storage, work.bundle()));
            Model old = Futures.await(models.serve(present)).model();
            String obstacle = obstacle(
                    fresh, old, present.version(), work.task().requireLabel().type());
            return obstacle != null
                    ? gate.unmeasured(false, obstacle)
                    : gate.measured(attempt.ask(
                            new DriverRequest.Compare(work.task(), work.bundle(), present.bundle(), metric)));
        } catch (CoppiceException e) {
            // A model that took hours is kept even if the other cannot be scored. What stops or restarts a job still
            // does.
            if (e.code().status() != 400 && present.equals(aliased(present.model(), asked.alias()))) {
                throw e;
            }
            return gate.unmeasured(
                    false,
                    "Version %d cannot be scored on the validation rows. %s"
                            .formatted(present.version(), e.getMessage()));
        }
    }

    /** Why callers of the old version could not be given the new one, whatever its metrics. */
    private static @Nullable String obstacle(Model fresh, Model old, int version, ColumnType label) {
        if (old.forest().isEmpty()
                || old.width(Output.VALUE) != fresh.width(Output.VALUE)
                || !codes(old, label).equals(codes(fresh, label))) {
            return "It predicts %s, and version %d predicts %s."
                    .formatted(Compatibility.outputs(fresh), version, Compatibility.outputs(old));
        }
        List<String> needs = Compatibility.newNeeds(old, fresh);
        return needs.isEmpty()
                ? null
                : "It needs %s, which callers of version %d may not send.".formatted(String.join(", ", needs), version);
    }

    private static List<String> codes(Model model, ColumnType label) {
        Classes classes = Outcomes.classes(model, label);
        return classes == null ? List.of() : classes.byCode();
    }

    /** Call it in the transaction that adds the version. */
    PromotionResult commit(PromotionResult decided, Served served, Attempt attempt) {
        ModelVersion now = aliased(served.version().model(), decided.alias());
        PromotionResult settled = Gate.settled(
                decided, now == null ? null : now.version(), served.version().version());
        if (settled.moved()) {
            publisher.promote(served, settled.alias(), attempt.job().id());
        }
        return settled;
    }

    private @Nullable ModelVersion aliased(String model, String alias) {
        return catalog.find(model)
                .filter(entry -> entry.aliases().containsKey(alias))
                .map(entry -> entry.resolve(alias))
                .orElse(null);
    }
}
