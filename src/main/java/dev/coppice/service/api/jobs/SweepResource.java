package dev.coppice.service.api.jobs;

import dev.coppice.lib.csv.Formulas;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.messages.sweep.SweepResult;
import dev.coppice.service.api.datasets.Previews;
import dev.coppice.service.catalog.Job;
import dev.coppice.service.jobs.JobQueue;
import io.smallrye.common.annotation.Blocking;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;
import org.jspecify.annotations.Nullable;

/** A sweep's samples, for a spreadsheet or a plot. */
@Path("/api/v1/jobs/{id}/samples")
@Tag(name = "Jobs")
@Blocking
public class SweepResource {
    private static final List<String> HEADER = List.of(
            "scaling",
            "device",
            "workers",
            "sample",
            "rows",
            "rounds",
            "load_seconds",
            "fit_seconds",
            "predict_seconds",
            "total_seconds",
            "cores",
            "memory_bytes",
            "hosts",
            "processors",
            "gpus");

    private final JobQueue queue;

    SweepResource(JobQueue queue) {
        this.queue = queue;
    }

    @GET
    @Produces("text/csv")
    @Operation(
            summary = "Download a sweep's samples as CSV",
            description = "Cores and memory are those of all its workers together.")
    public String downloadSamples(@RestPath @Parameter(example = "7") String id) {
        Job job = queue.get(JobResource.number(id));
        if (!(job.result() instanceof SweepResult sweep)) {
            throw new CoppiceException(
                    ErrorCode.CONFLICT, "Job %s has no samples: only a sweep that has succeeded does.".formatted(id));
        }
        return Previews.csv(HEADER, sweep.samples().stream().map(sample -> line(sweep, sample)), Formulas.QUOTE);
    }

    private static List<String> line(SweepResult sweep, SweepResult.Sample sample) {
        SweepResult.Phases seconds = sample.seconds();
        return Stream.<Object>of(
                        sweep.scaling().name().toLowerCase(Locale.ROOT),
                        sweep.device(),
                        sample.workers(),
                        sample.sample(),
                        sample.rows(),
                        sample.rounds(),
                        seconds.load(),
                        seconds.fit(),
                        seconds.predict(),
                        seconds.total(),
                        sample.hardware().stream()
                                .mapToInt(SweepResult.Hardware::cores)
                                .sum(),
                        sample.hardware().stream()
                                .mapToLong(SweepResult.Hardware::memoryBytes)
                                .sum(),
                        names(sample, SweepResult.Hardware::host),
                        names(sample, SweepResult.Hardware::processor),
                        names(sample, SweepResult.Hardware::gpu))
                .map(String::valueOf)
                .toList();
    }

    private static String names(SweepResult.Sample sample, Function<SweepResult.Hardware, @Nullable String> name) {
        return sample.hardware().stream()
                .map(name)
                .filter(Objects::nonNull)
                .distinct()
                .collect(Collectors.joining("; "));
    }
}
