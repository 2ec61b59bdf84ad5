package dev.coppice.service.api.models;

import dev.coppice.lib.drift.Window;
import dev.coppice.lib.error.Futures;
import dev.coppice.service.api.QueryParameters;
import dev.coppice.service.api.access.RecordsCaller;
import dev.coppice.service.catalog.BaselineCatalog;
import dev.coppice.service.catalog.DatasetBaseline;
import dev.coppice.service.serving.Baselines;
import dev.coppice.service.serving.DriftMonitor;
import dev.coppice.service.serving.ModelDirectory;
import dev.coppice.service.serving.ServedVersion;
import dev.coppice.service.serving.ServingSettings;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.time.Instant;
import java.util.Locale;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** Whether a version's recent traffic is like its training rows. */
@Path("/api/v1/models")
@Tag(name = "Models")
@Produces(MediaType.APPLICATION_JSON)
@RecordsCaller
public class DriftResource {
    private final ModelDirectory directory;
    private final DriftMonitor watch;
    private final Baselines baselines;
    private final BaselineCatalog catalog;
    private final Window defaultWindow;

    DriftResource(
            ModelDirectory directory,
            DriftMonitor watch,
            Baselines baselines,
            BaselineCatalog catalog,
            ServingSettings settings) {
        this.baselines = baselines;
        this.catalog = catalog;
        this.directory = directory;
        this.watch = watch;
        this.defaultWindow = settings.driftWindow();
    }

    @GET
    @Path("{ref}/drift")
    @Operation(summary = "Compare a version's recent features and predictions with those of its baseline")
    public DriftView describeDrift(
            @RestPath @Parameter(example = "fare") String ref,
            @RestQuery
                    @Parameter(description = "`hour`, `day` or `week`; by default COPPICE_SERVING_DRIFT_WINDOW")
                    @Nullable
                    String window) {
        Window recent = window == null
                ? defaultWindow
                : Window.valueOf(QueryParameters.choice(window, "window", "hour", "day", "week")
                        .toUpperCase(Locale.ROOT));
        ServedVersion served = Futures.await(directory.serve(directory.resolve(ref)));
        Instant now = Instant.now();
        baselines.follow();
        DatasetBaseline given = baselines.of(served.version());
        return DriftView.of(
                served, given, recent, now, watch.recent(served.version(), DatasetBaseline.id(given), recent, now));
    }

    @DELETE
    @Path("{ref}/baseline")
    @Operation(
            summary = "Take back the baseline that a `baseline` job gave a version",
            description = "The one from its training counts again, if it has one.")
    public void deleteBaseline(@RestPath @Parameter(example = "fare") String ref) {
        catalog.delete(directory.resolve(ref));
        baselines.follow();
    }
}
