package dev.coppice.service.api;

import io.quarkus.smallrye.openapi.OpenApiFilter;
import java.util.List;
import org.eclipse.microprofile.openapi.OASFilter;
import org.eclipse.microprofile.openapi.models.Operation;

/** Says in a route's description which other example its own needs. Every other one runs right after the demo. */
@OpenApiFilter(stages = OpenApiFilter.RunStage.BUILD, priority = 3)
public final class ExampleNotes implements OASFilter {
    static final String NEEDS = "The example needs ";

    /** {@code operations} are ids. */
    private record Note(String need, List<String> operations) {
        Note(String need, String... operations) {
            this(need, List.of(operations));
        }
    }

    private static final List<Note> NOTES = List.of(
            new Note("the dataset of `PUT /api/v1/datasets/trips/content`", "changeReading", "deleteDataset"),
            new Note("a job of `POST /api/v1/jobs`", "deleteJob"),
            new Note("the id of a `sweep` job", "downloadSamples"),
            new Note("the `baseline` example of `POST /api/v1/jobs`", "deleteBaseline"),
            new Note(
                    "the `transform` example of `POST /api/v1/jobs`",
                    "describePipeline",
                    "deletePipeline",
                    "tracePipeline",
                    "listPipelineVersions",
                    "listCodes"),
            new Note("the model of `POST /api/v1/models/imported-fare/versions`", "deleteModel"),
            new Note("version 2 for a canary or a shadow: the `train` example of `POST /api/v1/jobs`", "setAlias"),
            new Note("the canary of `PUT /api/v1/models/fare/aliases/staging`", "rollBackAlias", "deleteAlias"),
            new Note(
                    "the log of `PUT /api/v1/models/fare/aliases/default/log`",
                    "describeLog",
                    "flushLog",
                    "deleteLog",
                    "addLabels",
                    "listMetrics"),
            new Note(
                    "the schedule of `PUT /api/v1/schedules/retrain`",
                    "describeSchedule",
                    "pauseSchedule",
                    "resumeSchedule",
                    "deleteSchedule"));

    @Override
    public Operation filterOperation(Operation operation) {
        for (Note note : NOTES) {
            if (note.operations().contains(operation.getOperationId())) {
                String before = operation.getDescription() == null ? "" : operation.getDescription() + "\n\n";
                operation.setDescription(before + NEEDS + note.need() + ".");
            }
        }
        return operation;
    }
}
