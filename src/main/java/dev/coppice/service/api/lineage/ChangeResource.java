package dev.coppice.service.api.lineage;

import dev.coppice.service.api.Paging;
import dev.coppice.service.api.QueryParameters;
import dev.coppice.service.api.Searching;
import dev.coppice.service.catalog.Change;
import dev.coppice.service.catalog.ChangeLog;
import dev.coppice.service.catalog.Page;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The change log. */
@Path("/api/v1/changes")
@Tag(name = "Lineage")
@Produces(MediaType.APPLICATION_JSON)
public class ChangeResource {
    private final ChangeLog log;

    ChangeResource(ChangeLog log) {
        this.log = log;
    }

    @GET
    @Operation(summary = "List changes with their callers, newest first")
    public Page<Change> listChanges(
            @RestQuery
                    @Parameter(
                            description =
                                    "Any of these, with commas between them: an action such as `alias.moved`, or a kind such as `alias`")
                    @Nullable
                    String action,
            @RestQuery
                    @Parameter(
                            description =
                                    "The name of what was changed. A version's and an alias's is that of its model")
                    @Nullable
                    String name,
            @RestQuery @Parameter(description = "Who made the change, as its `caller` says") @Nullable String caller,
            @RestQuery @Parameter(description = "The job that made it") @Nullable String job,
            @RestQuery @Parameter(description = "`-at` (the default) or `at`") @Nullable String sort,
            @BeanParam Searching searching,
            @BeanParam Paging paging) {
        return log.list(
                new ChangeLog.Filter(
                        Searching.values(action).stream()
                                .flatMap(text -> Change.Action.matching(text).stream())
                                .toList(),
                        name,
                        caller,
                        job == null ? null : QueryParameters.number(job, "job", 1, Long.MAX_VALUE, 0)),
                searching.query(paging, sort, "-at"));
    }
}
