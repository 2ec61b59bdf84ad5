package dev.coppice.service.api.models;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.service.api.Examples;
import dev.coppice.service.api.JsonBodies;
import dev.coppice.service.api.Paging;
import dev.coppice.service.api.QueryParameters;
import dev.coppice.service.api.access.RecordsCaller;
import dev.coppice.service.canary.CanaryRules;
import dev.coppice.service.catalog.AliasHistory;
import dev.coppice.service.catalog.AliasMove;
import dev.coppice.service.catalog.LogCatalog;
import dev.coppice.service.catalog.Page;
import dev.coppice.service.catalog.PredictionLog;
import dev.coppice.service.catalog.Route;
import dev.coppice.service.serving.AliasMover;
import dev.coppice.service.serving.ModelDirectory;
import dev.coppice.service.serving.Traffic;
import dev.coppice.service.serving.VersionChanges;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.ExampleObject;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** Aliases: names that callers use, and that move from version to version. */
@Path("/api/v1/models")
@Tag(name = "Models")
@Produces(MediaType.APPLICATION_JSON)
@RecordsCaller
public class AliasResource {
    /**
     * Where an alias is to point.
     *
     * @param allowNewInputs lets the version, or a canary, take other inputs than the present one
     * @param allowNewOutputs lets it predict something else
     */
    public record AliasRequest(
            int version,
            Route.@Nullable Canary canary,
            Route.@Nullable Shadow shadow,
            @Nullable Boolean allowNewInputs,
            @Nullable Boolean allowNewOutputs) {}

    private final ModelDirectory directory;
    private final AliasMover mover;
    private final AliasHistory history;
    private final Traffic traffic;
    private final CanaryRules rules;
    private final LogCatalog logs;
    private final JsonBodies json;

    AliasResource(
            ModelDirectory directory,
            AliasMover mover,
            AliasHistory history,
            Traffic traffic,
            CanaryRules rules,
            LogCatalog logs,
            JsonBodies json) {
        this.logs = logs;
        this.rules = rules;
        this.json = json;
        this.directory = directory;
        this.mover = mover;
        this.history = history;
        this.traffic = traffic;
    }

    @GET
    @Path("{name}/aliases")
    @Operation(summary = "List a model's aliases by name")
    public Page<AliasView> listAliases(@RestPath @Parameter(example = "fare") String name, @BeanParam Paging paging) {
        return paging.page(
                directory.entry(name).aliases().entrySet().stream()
                        .filter(alias -> alias.getKey().compareTo(paging.afterName()) > 0)
                        .map(alias -> view(name, alias.getKey(), alias.getValue(), List.of())),
                AliasView::alias);
    }

    @PUT
    @Path("{name}/aliases/{alias}")
    @Operation(
            summary = "Point an alias at a version, once that is warm",
            description =
                    "A `canary` answers a share of the requests, by their `Routing-Key` header, and its `rule` can promote it or roll it back. A `shadow` scores copies.")
    @RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = AliasRequest.class),
                            examples = {
                                @ExampleObject(name = "one version", value = Examples.ALIAS),
                                @ExampleObject(name = "shadow", value = Examples.SHADOW),
                                @ExampleObject(name = "canary", value = Examples.CANARY),
                                @ExampleObject(name = "canary with a rule", value = """
                                    {"version": 1, "canary": {"version": 2, "percent": 10, "rule": {"slowMs": 50}}}""")
                            }))
    @RunOnVirtualThread
    public AliasView setAlias(
            @RestPath @Parameter(example = "fare") String name,
            @RestPath @Parameter(example = "staging") String alias,
            @Context HttpServerRequest http) {
        AliasRequest request = json.read(http, AliasRequest.class);
        Route route = new Route(request.version(), request.canary(), request.shadow());
        rules.check(name, alias, route);
        AliasMover.Moved moved = mover.move(
                name, alias, route, VersionChanges.Allowed.of(request.allowNewInputs(), request.allowNewOutputs()));
        return view(name, alias, moved.move(), moved.warnings());
    }

    @GET
    @Path("{name}/aliases/{alias}")
    @Operation(summary = "Describe an alias")
    public AliasView describeAlias(
            @RestPath @Parameter(example = "fare") String name,
            @RestPath @Parameter(example = "default") String alias) {
        return view(name, alias, directory.entry(name).move(alias), List.of());
    }

    @DELETE
    @Path("{name}/aliases/{alias}")
    @Operation(summary = "Delete an alias, with its history")
    public void deleteAlias(
            @RestPath @Parameter(example = "fare") String name,
            @RestPath @Parameter(example = "staging") String alias) {
        mover.delete(name, alias);
    }

    @GET
    @Path("{name}/aliases/{alias}/history")
    @Operation(summary = "List an alias's moves, newest first")
    public Page<AliasView.MoveView> listMoves(
            @RestPath @Parameter(example = "fare") String name,
            @RestPath @Parameter(example = "default") String alias,
            @BeanParam Paging paging) {
        long below = paging.number(directory.entry(name).move(alias).id() + 1);
        return paging.page(
                history.before(name, alias, below, paging.limit() + 1).stream().map(AliasView.MoveView::of),
                move -> Long.toString(move.move()));
    }

    @POST
    @Path("{name}/aliases/{alias}/rollback")
    @Operation(summary = "Return an alias to the version that it had before, without a canary or a shadow")
    @RunOnVirtualThread
    public AliasView rollBackAlias(
            @RestPath @Parameter(example = "fare") String name,
            @RestPath @Parameter(example = "staging") String alias,
            @RestQuery
                    @Parameter(
                            description =
                                    "The move to undo. If the alias has moved since, the answer is 409. Required after another rollback")
                    @Nullable
                    String from) {
        Long undone = from == null ? null : QueryParameters.number(from, "from", 1, Long.MAX_VALUE, 0);
        return view(name, alias, mover.rollBack(name, alias, undone), List.of());
    }

    @GET
    @Path("{name}/aliases/{alias}/traffic")
    @Operation(summary = "Requests, errors and latency by version since an alias moved, and how far its shadow differs")
    public TrafficView describeTraffic(
            @RestPath @Parameter(example = "fare") String name,
            @RestPath @Parameter(example = "default") String alias,
            @RestQuery @Parameter(description = "A move of its history; the last by default") @Nullable String move) {
        long number = QueryParameters.number(
                move,
                "move",
                1,
                Long.MAX_VALUE,
                directory.entry(name).move(alias).id());
        AliasMove found = history.before(name, alias, number + 1, 1).stream()
                .filter(earlier -> earlier.id() == number)
                .findAny()
                .orElseThrow(() -> new CoppiceException(
                        ErrorCode.NOT_FOUND,
                        "Alias '%s' has no move %d. Its history lists them.".formatted(alias, number)));
        return TrafficView.of(
                name,
                alias,
                found,
                traffic.since(found),
                rules.status(name, alias, found).orElse(null));
    }

    private AliasView view(String model, String alias, AliasMove move, List<String> warnings) {
        return AliasView.of(
                model,
                alias,
                move,
                history.rollbackTarget(model, alias, move)
                        .map(target -> target.route().version())
                        .orElse(null),
                logs.find(model, alias).map(PredictionLog::dataset).orElse(null),
                warnings);
    }
}
