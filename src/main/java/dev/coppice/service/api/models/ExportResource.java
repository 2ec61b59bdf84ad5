package dev.coppice.service.api.models;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.drift.Baseline;
import dev.coppice.lib.error.Checks;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.forest.format.ModelFormat;
import dev.coppice.lib.model.ModelBundle;
import dev.coppice.lib.model.ModelExport;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.service.api.JsonBodies;
import dev.coppice.service.api.QueryParameters;
import dev.coppice.service.api.access.RecordsCaller;
import dev.coppice.service.api.models.ModelConversions.Inputs;
import dev.coppice.service.api.transport.Answers;
import dev.coppice.service.api.transport.Download;
import dev.coppice.service.catalog.BaselineCatalog;
import dev.coppice.service.catalog.Change;
import dev.coppice.service.catalog.ChangeLog;
import dev.coppice.service.catalog.DatasetBaseline;
import dev.coppice.service.catalog.ModelVersion;
import dev.coppice.service.serving.ModelDirectory;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** A model version as a file: downloaded, or written to a URI. */
@Path("/api/v1/models/{ref}/export")
@Tag(name = "Models")
@RecordsCaller
public class ExportResource {
    /** Where the service writes a model file. {@code format} and {@code pipeline} are as for a download. */
    public record ExportRequest(
            String uri,
            @Nullable String connection,
            @Nullable String format,
            @Nullable Boolean pipeline,
            @Nullable Boolean overwrite) {
        public ExportRequest {
            if (uri == null || uri.endsWith("/")) {
                throw invalidRequest("'uri' must name the file to write.");
            }
        }
    }

    /** The file that was written. */
    public record Exported(String model, int version, String uri, long bytes) {}

    /** About what a download holds in buffers. */
    private static final int DOWNLOAD_BYTES = 256 << 10;

    private static final String[] FORMATS = Stream.of(
                    Stream.of("bundle"),
                    ModelConversions.FORMATS.stream(),
                    Stream.of(ModelFormat.values()).map(ModelFormat::exportName))
            .flatMap(names -> names)
            .distinct()
            .toArray(String[]::new);

    private final ModelDirectory directory;
    private final ModelConversions conversions;
    private final Storage storage;
    private final JsonBodies json;
    private final Answers answers;
    private final ChangeLog changes;
    private final BaselineCatalog baselines;

    ExportResource(
            ModelDirectory directory,
            ModelConversions conversions,
            Storage storage,
            JsonBodies json,
            Answers answers,
            ChangeLog changes,
            BaselineCatalog baselines) {
        this.baselines = baselines;
        this.changes = changes;
        this.conversions = conversions;
        this.json = json;
        this.answers = answers;
        this.directory = directory;
        this.storage = storage;
    }

    @GET
    @RunOnVirtualThread
    @Produces(MediaType.APPLICATION_OCTET_STREAM)
    @Operation(
            summary = "Download a version",
            description =
                    "A bundle holds the pipeline too, and so do `onnx`, `triton` and `mlflow`, of which the last two are zips. A library's own file takes features.")
    public Response exportModel(
            @RestPath @Parameter(example = "fare") String ref,
            @RestQuery
                    @Parameter(
                            description =
                                    "`bundle` (the default), `onnx`, `triton`, `mlflow`, or the library whose file it holds, such as `xgboost`")
                    @Nullable
                    String format,
            @RestQuery
                    @Parameter(
                            description =
                                    "`false` leaves the pipeline out of `onnx`, `triton` or `mlflow`, which then takes features")
                    @Nullable
                    String pipeline,
            @Context HttpServerRequest http)
            throws IOException {
        ModelVersion version = directory.resolve(ref);
        answers.checkRoom(http, DOWNLOAD_BYTES);
        ModelExport file = open(ref, version, format, pipeline);
        String name = version.model() + "-" + version.version() + "." + file.extension();
        return Response.ok(
                        new Download(file.bytes(), DOWNLOAD_BYTES, file.content()::writeTo),
                        MediaType.APPLICATION_OCTET_STREAM_TYPE)
                .header(HttpHeaders.CONTENT_DISPOSITION, "attachment; filename=\"" + name + "\"")
                .build();
    }

    @POST
    @Produces(MediaType.APPLICATION_JSON)
    @Operation(
            summary = "Write a version to a URI",
            description =
                    "A cloud needs a `connection`. A `file:` URI must lie in COPPICE_LOCAL_ROOTS; for this example, that must include /srv.")
    @RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = ExportRequest.class),
                            example = "{\"uri\": \"file:///srv/fare.zip\", \"overwrite\": true}"))
    @RunOnVirtualThread
    public Exported exportModelTo(@RestPath @Parameter(example = "fare") String ref, @Context HttpServerRequest http)
            throws IOException {
        ExportRequest request = json.read(http, ExportRequest.class);
        ModelVersion version = directory.resolve(ref);
        Location target = storage.target(request.uri(), request.connection());
        if (!Boolean.TRUE.equals(request.overwrite()) && storage.find(target).isPresent()) {
            throw new CoppiceException(
                    ErrorCode.CONFLICT,
                    "Cannot write %s: a file is there. Choose another name, or set 'overwrite' to true."
                            .formatted(target));
        }
        ModelExport file = open(ref, version, request.format(), Objects.toString(request.pipeline(), null));
        var copy = Files.createTempFile("coppice-export", null);
        try {
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(copy))) {
                file.content().writeTo(out);
            }
            try (InputStream content = Files.newInputStream(copy)) {
                long bytes = storage.write(target, content).bytes();
                changes.record(
                        Change.Action.VERSION_EXPORTED,
                        version.model(),
                        Map.of("version", version.version(), "uri", target.uri()));
                return new Exported(version.model(), version.version(), target.uri(), bytes);
            }
        } finally {
            Files.delete(copy);
        }
    }

    private ModelExport open(String ref, ModelVersion version, @Nullable String format, @Nullable String pipeline)
            throws IOException {
        String chosen = QueryParameters.choice(format, "format", FORMATS);
        Baseline baseline =
                baselines.find(version).map(DatasetBaseline::baseline).orElse(null);
        if (!ModelConversions.FORMATS.contains(chosen) || (pipeline == null && wasImportedAs(chosen, version))) {
            Checks.that(pipeline == null, "'pipeline' is for the formats onnx, triton and mlflow.");
            return ModelExport.of(storage, version.bundle(), baseline, chosen, ref);
        }
        boolean raw =
                QueryParameters.choice(pipeline, "pipeline", "true", "false").equals("true");
        return conversions.convert(version, baseline, chosen, raw ? Inputs.RAW_COLUMNS : Inputs.FEATURES);
    }

    /** An imported file goes back as it came, which only for ONNX could also mean a conversion. */
    private boolean wasImportedAs(String format, ModelVersion version) {
        return ModelBundle.readManifest(storage, version.bundle())
                .provenance()
                .library()
                .equalsIgnoreCase(format);
    }
}
