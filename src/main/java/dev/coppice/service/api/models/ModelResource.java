package dev.coppice.service.api.models;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.error.Futures;
import dev.coppice.lib.error.Limit;
import dev.coppice.lib.model.Manifest;
import dev.coppice.lib.model.ModelBundle;
import dev.coppice.lib.model.ModelImport;
import dev.coppice.lib.storage.Storage;
import dev.coppice.service.api.Examples;
import dev.coppice.service.api.Paging;
import dev.coppice.service.api.QueryParameters;
import dev.coppice.service.api.RequestParser;
import dev.coppice.service.api.Searching;
import dev.coppice.service.api.access.RecordsCaller;
import dev.coppice.service.api.transport.Bodies;
import dev.coppice.service.catalog.ListQuery;
import dev.coppice.service.catalog.ModelEntry;
import dev.coppice.service.catalog.ModelVersion;
import dev.coppice.service.catalog.Page;
import dev.coppice.service.serving.ModelDirectory;
import dev.coppice.service.serving.ModelPublisher;
import dev.coppice.service.serving.ServedVersion;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** Models and their versions. */
@Path("/api/v1/models")
@Tag(name = "Models")
@Produces(MediaType.APPLICATION_JSON)
@RecordsCaller
public class ModelResource {
    /** A model in a list. {@code updatedAt} is when its latest version was made. */
    public record ModelSummary(
            String model, int latest, int versions, Map<String, Integer> aliases, Instant updatedAt) {
        static ModelSummary of(ModelEntry entry) {
            return new ModelSummary(
                    entry.name(),
                    entry.versions().lastKey(),
                    entry.versions().size(),
                    entry.mainVersions(),
                    updated(entry));
        }
    }

    /** A version in a list. */
    public record VersionSummary(String model, int version, List<String> aliases, Instant createdAt) {}

    /** A model file, or an MLflow model folder, that the service fetches. */
    public record ImportRequest(
            String uri,
            @Nullable String connection,
            @Nullable String account) {
        public ImportRequest {
            if (uri == null) {
                throw invalidRequest("'uri' is required.");
            }
        }
    }

    private static final Pattern MODEL_KEY = Pattern.compile("\"(learner|features_info)\"");

    private final ModelDirectory directory;
    private final ModelPublisher publisher;
    private final Storage storage;
    private final Bodies bodies;

    ModelResource(ModelDirectory directory, ModelPublisher publisher, Storage storage, Bodies bodies) {
        this.bodies = bodies;
        this.directory = directory;
        this.publisher = publisher;
        this.storage = storage;
    }

    @GET
    @Operation(summary = "List models by name")
    public Page<ModelSummary> listModels(
            @RestQuery @Parameter(description = "Only the one with exactly this name") @Nullable String name,
            @RestQuery @Parameter(description = "Only models that have an alias of this name") @Nullable String alias,
            @RestQuery
                    @Parameter(description = "`name`, `updatedAt` or `versions`. A minus before it reverses the order")
                    @Nullable
                    String sort,
            @BeanParam Searching searching,
            @BeanParam Paging paging) {
        ListQuery query =
                searching.query(paging, sort, "name", "updatedAt", "versions").named(name);
        return query.pageByName(
                        directory.list().stream()
                                .filter(entry -> query.finds(entry.name()) && query.covers(updated(entry)))
                                .filter(entry ->
                                        alias == null || entry.aliases().containsKey(alias)),
                        ModelEntry::name,
                        Map.of(
                                "updatedAt",
                                entry -> updated(entry).toEpochMilli(),
                                "versions",
                                entry -> entry.versions().size()))
                .map(ModelSummary::of);
    }

    private static Instant updated(ModelEntry entry) {
        return entry.versions().lastEntry().getValue().createdAt();
    }

    @GET
    @Path("{ref}")
    @Operation(
            summary = "Describe a version",
            description = "`fare@3`, `fare@latest`, `fare@ALIAS`, or `fare` for the alias `default`.")
    public ModelView describeModel(@RestPath @Parameter(example = "fare") String ref) {
        return view(Futures.await(directory.serve(directory.resolve(ref))));
    }

    @DELETE
    @Path("{ref}")
    @Operation(summary = "Delete a whole model (`fare`), or one version that has no alias (`fare@3`)")
    public void deleteModel(@RestPath @Parameter(example = "imported-fare") String ref) {
        int at = ref.indexOf('@');
        if (at < 0) {
            publisher.deleteModel(ref);
        } else {
            publisher.deleteVersion(ref.substring(0, at), ref.substring(at + 1));
        }
    }

    @GET
    @Path("{name}/versions")
    @Operation(summary = "List a model's versions, oldest first")
    public Page<VersionSummary> listVersions(
            @RestPath @Parameter(example = "fare") String name,
            @RestQuery
                    @Parameter(
                            description =
                                    "`true` for the versions that an alias uses, as its canary or shadow too; `false` for the others")
                    @Nullable
                    String aliased,
            @RestQuery @Parameter(description = "`version`. A minus before it reverses the order") @Nullable
                    String sort,
            @BeanParam Searching searching,
            @BeanParam Paging paging) {
        ListQuery query = searching.query(paging, sort, "version");
        boolean wanted =
                QueryParameters.choice(aliased, "aliased", "true", "false").equals("true");
        ModelEntry entry = directory.entry(name);
        List<ModelVersion> used = entry.inUse();
        return query.pageByNumber(
                entry.versions().values().stream()
                        .filter(version -> query.covers(version.createdAt())
                                && (aliased == null || used.contains(version) == wanted))
                        .map(version -> new VersionSummary(
                                name, version.version(), entry.aliasesOf(version.version()), version.createdAt()))
                        .filter(version -> query.finds(version.version() + " " + String.join(" ", version.aliases()))),
                version -> (long) version.version());
    }

    @POST
    @Path("{name}/versions")
    @Operation(
            summary = "Import an XGBoost, LightGBM, CatBoost or ONNX file, an MLflow model folder, or a bundle",
            description = "A `file:` URI must lie in COPPICE_LOCAL_ROOTS; for that example, this must include /srv.")
    @RequestBody(
            content = {
                @Content(mediaType = MediaType.APPLICATION_OCTET_STREAM, example = Examples.LIGHTGBM),
                @Content(
                        mediaType = MediaType.APPLICATION_JSON,
                        schema = @Schema(implementation = ImportRequest.class),
                        example = Examples.IMPORT_URI)
            })
    @APIResponse(
            responseCode = "201",
            description = "Created",
            content = @Content(schema = @Schema(implementation = ModelView.class)))
    @RunOnVirtualThread
    public Response importModel(
            @RestPath @Parameter(example = "imported-fare") String name,
            @RestQuery @Parameter(description = "Of an early-stopped model: `best` (the default) or `all`") @Nullable
                    String rounds,
            @RestQuery
                    @Parameter(
                            description =
                                    "The number that stood for a missing value when an XGBoost model was trained, such as -999")
                    @Nullable
                    String missing,
            @RestQuery
                    @Parameter(
                            description =
                                    "A name for one more input: the `base_margin` or `init_score` that the model was trained with")
                    @Nullable
                    String offset,
            @Context HttpServerRequest request) {
        Manifest.RoundsServed served =
                QueryParameters.choice(rounds, "rounds", "best", "all").equals("all")
                        ? Manifest.RoundsServed.ALL
                        : Manifest.RoundsServed.BEST;
        ModelImport.Options options =
                new ModelImport.Options(served, QueryParameters.marker(missing, "missing"), offset);
        ServedVersion imported = bodies.read(
                request, Limit.MODEL_SIZE, body -> publisher.importModel(name, () -> bundle(request, body, options)));
        return Response.status(Response.Status.CREATED)
                .header(
                        HttpHeaders.LOCATION,
                        "/api/v1/models/" + name + "@" + imported.version().version())
                .entity(view(imported))
                .build();
    }

    private ModelBundle bundle(HttpServerRequest request, byte[] body, ModelImport.Options options) {
        // XGBoost's and CatBoost's JSON is often sent as JSON too.
        if (!Bodies.hasType(request, MediaType.APPLICATION_JSON)
                || body.length >= Bodies.SMALL
                || MODEL_KEY.matcher(new String(body, UTF_8)).find()) {
            return ModelImport.bundle(body, options);
        }
        ImportRequest source = RequestParser.parse(body, ImportRequest.class);
        return ModelImport.bundle(
                storage, storage.resolve(List.of(source.uri()), source.connection(), source.account()), options);
    }

    private ModelView view(ServedVersion served) {
        return ModelView.of(served, directory.entry(served.version().model()));
    }
}
