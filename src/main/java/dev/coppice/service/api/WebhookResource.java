package dev.coppice.service.api;

import dev.coppice.service.catalog.EventType;
import dev.coppice.service.catalog.Page;
import dev.coppice.service.catalog.WebhookOutbox;
import dev.coppice.service.webhooks.Webhook;
import dev.coppice.service.webhooks.Webhooks;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** The targets of webhooks. Only the configuration adds one. */
@Path("/api/v1/webhooks")
@Tag(name = "Webhooks")
@Produces(MediaType.APPLICATION_JSON)
public class WebhookResource {
    /**
     * A target, without its address.
     *
     * @param pending the events that it has yet to take
     * @param lastError why an attempt at one of those failed
     */
    public record WebhookView(
            String name,
            List<String> events,
            long pending,
            @Nullable String lastError) {}

    private final Webhooks webhooks;
    private final WebhookOutbox outbox;

    WebhookResource(Webhooks webhooks, WebhookOutbox outbox) {
        this.webhooks = webhooks;
        this.outbox = outbox;
    }

    @GET
    @Operation(summary = "List the configured webhooks, with what each has yet to take")
    public Page<WebhookView> listWebhooks(@BeanParam Paging paging) {
        return paging.page(
                webhooks.targets().stream()
                        .filter(target -> target.name().compareTo(paging.afterName()) > 0)
                        .map(this::view),
                WebhookView::name);
    }

    private WebhookView view(Webhook target) {
        WebhookOutbox.Backlog backlog = outbox.backlog(target.name());
        return new WebhookView(
                target.name(),
                target.events().stream().map(EventType::toString).toList(),
                backlog.events(),
                backlog.lastError());
    }
}
