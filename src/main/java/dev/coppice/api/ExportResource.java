package dev.coppice.api;

import dev.coppice.catalog.ModelVersion;
import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.forest.format.ForestReader;
import dev.coppice.forest.format.ModelFormat;
import dev.coppice.model.CentresFile;
import dev.coppice.model.ModelBundle;
import dev.coppice.serving.ModelDirectory;
import dev.coppice.storage.Location;
import dev.coppice.storage.Storage;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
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
public class ExportResource {
    /** Where the service writes a model file. {@code format} is as for a download. */
    public record ExportRequest(
            String uri,
            @Nullable String connection,
            @Nullable String format,
            @Nullable Boolean overwrite) {
        public ExportRequest {
            if (uri == null || uri.endsWith("/")) {
                throw Requests.invalid("'uri' must name the file to write.");
            }
        }
    }

    /** The file that was written. */
    public record Exported(String model, int version, String uri, long bytes) {}

    /** Whoever takes it closes the content. */
    private record ModelFile(String extension, InputStream content) {}

    private final ModelDirectory directory;
    private final Storage storage;

    ExportResource(ModelDirectory directory, Storage storage) {
        this.directory = directory;
        this.storage = storage;
    }

    @GET
    @Produces(MediaType.APPLICATION_OCTET_STREAM)
    @Operation(
            summary = "Download a version",
            description = "A bundle holds the pipeline too; a library's own file takes features.")
    public Response exportModel(
            @RestPath @Parameter(example = "fare") String ref,
            @RestQuery @Parameter(description = "`bundle` (the default), `xgboost` or `lightgbm`") @Nullable
                    String format) {
        ModelVersion version = directory.resolve(ref);
        ModelFile file = open(ref, version, format);
        String name = version.model() + "-" + version.version() + "." + file.extension();
        return Response.ok(file.content())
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
    public Exported exportModelTo(@RestPath @Parameter(example = "fare") String ref, InputStream body)
            throws IOException {
        ExportRequest request = Requests.read(body, ExportRequest.class);
        ModelVersion version = directory.resolve(ref);
        Location target = storage.target(request.uri(), request.connection());
        if (!Boolean.TRUE.equals(request.overwrite()) && storage.find(target).isPresent()) {
            throw new CoppiceException(
                    ErrorCode.CONFLICT,
                    "Cannot write %s: a file is there. Choose another name, or set 'overwrite' to true."
                            .formatted(target));
        }
        try (InputStream content = open(ref, version, request.format()).content()) {
            return new Exported(
                    version.model(),
                    version.version(),
                    target.uri(),
                    storage.write(target, content).bytes());
        }
    }

    private ModelFile open(String ref, ModelVersion version, @Nullable String format) {
        String wanted = Queries.choice(format, "format", "bundle", "xgboost", "lightgbm");
        if (wanted.equals("bundle")) {
            return new ModelFile("zip", storage.open(version.bundle()));
        }
        byte[] predictor = ModelBundle.read(storage, version.bundle()).predictor();
        if (CentresFile.matches(predictor)) {
            throw Requests.invalid(
                    "Cannot export %s as %s: it is a k-means model. Ask for format=bundle, or read its 'centres' in its description."
                            .formatted(ref, wanted));
        }
        ModelFormat stored = ForestReader.format(predictor);
        String library = stored == ModelFormat.LIGHTGBM_TEXT ? "lightgbm" : "xgboost";
        if (!library.equals(wanted)) {
            throw Requests.invalid(
                    "Cannot export %s as %s. Ask for format=%s or format=bundle.".formatted(ref, wanted, library));
        }
        String extension = switch (stored) {
            case XGBOOST_JSON -> "json";
            case XGBOOST_UBJSON -> "ubj";
            case LIGHTGBM_TEXT -> "txt";
        };
        return new ModelFile(extension, new ByteArrayInputStream(predictor));
    }
}
