package dev.coppice.api;

import dev.coppice.catalog.Page;
import dev.coppice.serving.ModelDirectory;
import dev.coppice.serving.ModelPublisher;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.io.InputStream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jboss.resteasy.reactive.RestPath;

/** Aliases: names that callers use, and that move from version to version. */
@Path("/api/v1/models")
@Tag(name = "Models")
@Produces(MediaType.APPLICATION_JSON)
public class AliasResource {
    /** Where an alias is to point. */
    public record AliasRequest(int version) {
        public AliasRequest {
            if (version < 1) {
                throw Requests.invalid("'version' is required, as a number from 1.");
            }
        }
    }

    /** Where an alias points. */
    public record AliasView(String model, String alias, int version) {}

    private final ModelDirectory directory;
    private final ModelPublisher publisher;

    AliasResource(ModelDirectory directory, ModelPublisher publisher) {
        this.directory = directory;
        this.publisher = publisher;
    }

    @GET
    @Path("{name}/aliases")
    @Operation(summary = "List a model's aliases by name")
    public Page<AliasView> listAliases(@RestPath @Parameter(example = "fare") String name, @BeanParam Paging paging) {
        return paging.page(
                directory.entry(name).aliases().entrySet().stream()
                        .filter(alias -> alias.getKey().compareTo(paging.afterName()) > 0)
                        .map(alias -> new AliasView(name, alias.getKey(), alias.getValue())),
                AliasView::alias);
    }

    @PUT
    @Path("{name}/aliases/{alias}")
    @Operation(summary = "Point an alias at a version, once that is warm")
    @RequestBody(
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            schema = @Schema(implementation = AliasRequest.class),
                            example = Examples.ALIAS))
    public AliasView setAlias(
            @RestPath @Parameter(example = "fare") String name,
            @RestPath @Parameter(example = "staging") String alias,
            InputStream body) {
        int version = Requests.read(body, AliasRequest.class).version();
        publisher.setAlias(name, alias, version);
        return new AliasView(name, alias, version);
    }

    @GET
    @Path("{name}/aliases/{alias}")
    @Operation(summary = "Describe an alias")
    public AliasView describeAlias(
            @RestPath @Parameter(example = "fare") String name,
            @RestPath @Parameter(example = "staging") String alias) {
        return new AliasView(name, alias, directory.entry(name).aliased(alias));
    }

    @DELETE
    @Path("{name}/aliases/{alias}")
    @Operation(summary = "Delete an alias")
    public void deleteAlias(
            @RestPath @Parameter(example = "fare") String name,
            @RestPath @Parameter(example = "staging") String alias) {
        publisher.deleteAlias(name, alias);
    }
}
