package dev.coppice.service.jobs;

import dev.coppice.lib.dataset.OutputFormat;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.model.Validation;
import dev.coppice.lib.storage.Location;
import dev.coppice.messages.JobOutput;
import dev.coppice.messages.training.TrainRequest;
import dev.coppice.service.catalog.DatasetCatalog;
import dev.coppice.service.catalog.Origin;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The name under which a job registers what it wrote.
 *
 * @param field where the request gives it
 */
public record OutputDataset(String name, boolean replaces, boolean csv, String field) {
    static OutputDataset of(JobOutput output) {
        return new OutputDataset(
                output.dataset(), Boolean.TRUE.equals(output.replace()), output.format() == OutputFormat.CSV, "output");
    }

    public static Optional<OutputDataset> heldOutBy(TrainRequest request) {
        return Optional.ofNullable(request.validation())
                .map(Validation::output)
                .map(output -> new OutputDataset(
                        output.dataset(),
                        Boolean.TRUE.equals(output.replace()),
                        output.format() == OutputFormat.CSV,
                        "validation.output"));
    }

    /** Refuses to replace a dataset that no job wrote. */
    public void check(DatasetCatalog datasets) {
        datasets.checkNotLog(name);
        Origin origin = datasets.origin(name).orElse(Origin.JOB);
        if (origin != Origin.JOB && !replaces) {
            throw new CoppiceException(
                    ErrorCode.CONFLICT,
                    "'%s' would replace the %s dataset '%s'. Choose another name, or set '%s.replace' to true."
                            .formatted(field, origin == Origin.UPLOAD ? "uploaded" : "registered", name, field));
        }
    }

    /** Call it in the transaction that ends the job. {@code folder} is null if the files are in the user's own. */
    public void register(DatasetCatalog datasets, Snapshot snapshot, @Nullable Location folder) {
        check(datasets);
        datasets.put(name, snapshot, Origin.JOB, folder);
    }
}
