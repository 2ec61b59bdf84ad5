package dev.coppice.service.webhooks;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.Suggestions;
import dev.coppice.service.catalog.EventType;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpRequest;
import java.time.Instant;
import java.util.Base64;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A target, and its requests, which are signed as Standard Webhooks says. Its URL may be a secret, and is never shown. */
public final class Webhook {
    private static final int MIN_KEY_BYTES = 24;

    private final String name;
    private final URI url;
    private final List<HashFunction> signers;
    private final Set<EventType> events;

    /** With no {@code events} it takes all. */
    Webhook(String name, String url, List<String> secrets, List<String> events) {
        this.name = name;
        this.url = address(url);
        if (secrets.isEmpty()) {
            throw invalid("it needs a secret, such as one from 'openssl rand -base64 32'");
        }
        this.signers = secrets.stream().map(this::signer).toList();
        this.events = events.isEmpty()
                ? EnumSet.allOf(EventType.class)
                : EnumSet.copyOf(events.stream().map(this::event).toList());
    }

    /** Quarkus passes over a variable that it cannot place, which would leave a target silent. */
    static void checkVariable(String variable) {
        if (variable.startsWith("COPPICE_WEBHOOKS_")
                && !variable.matches("COPPICE_WEBHOOKS_[A-Z0-9]+_(URL|SECRET|EVENTS)")) {
            throw invalidRequest(
                    "Unknown setting " + variable
                            + ". Write COPPICE_WEBHOOKS_NAME_SETTING, with a name of one word, and one of URL, SECRET, EVENTS.");
        }
    }

    public String name() {
        return name;
    }

    public Set<EventType> events() {
        return events;
    }

    /** Each attempt is signed anew, since receivers refuse an old timestamp. */
    HttpRequest.Builder request(String eventId, String body, Instant now) {
        String signed = eventId + "." + now.getEpochSecond() + "." + body;
        return HttpRequest.newBuilder(url)
                .header("content-type", "application/json")
                .header("user-agent", "coppice")
                .header("webhook-id", eventId)
                .header("webhook-timestamp", Long.toString(now.getEpochSecond()))
                .header(
                        "webhook-signature",
                        signers.stream()
                                .map(signer -> signer.hashString(signed, UTF_8).asBytes())
                                .map(signature -> "v1," + Base64.getEncoder().encodeToString(signature))
                                .collect(Collectors.joining(" ")))
                .POST(HttpRequest.BodyPublishers.ofString(body, UTF_8));
    }

    private URI address(String text) {
        String rule = "its url must be an http or https address, with no password before the host";
        try {
            URI parsed = new URI(text);
            if (!text.matches("https?://.+") || parsed.getHost() == null || parsed.getUserInfo() != null) {
                throw invalid(rule);
            }
            return parsed;
        } catch (URISyntaxException e) {
            throw invalid(rule);
        }
    }

    private HashFunction signer(String secret) {
        String rule =
                "its secret must be " + MIN_KEY_BYTES + " bytes or more in Base64, with or without whsec_ before it";
        try {
            byte[] key = Base64.getDecoder().decode(secret.strip().replaceFirst("^whsec_", ""));
            if (key.length < MIN_KEY_BYTES) {
                throw invalid(rule);
            }
            return Hashing.hmacSha256(key);
        } catch (IllegalArgumentException e) {
            throw invalid(rule);
        }
    }

    private EventType event(String text) {
        List<String> known =
                Stream.of(EventType.values()).map(EventType::toString).toList();
        return Stream.of(EventType.values())
                .filter(type -> type.toString().equals(text.strip()))
                .findAny()
                .orElseThrow(() -> invalidRequest("Cannot use the webhook '%s': there is no event '%s'. %s"
                        .formatted(name, text, Suggestions.hint(text, known))));
    }

    private CoppiceException invalid(String reason) {
        return invalidRequest("Cannot use the webhook '%s': %s.".formatted(name, reason));
    }
}
