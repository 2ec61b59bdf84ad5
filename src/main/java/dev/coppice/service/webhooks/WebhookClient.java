package dev.coppice.service.webhooks;

import dev.coppice.service.catalog.WebhookOutbox.Delivery;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Makes one attempt at a delivery. It follows no redirect, so only a configured address ever gets a request. */
final class WebhookClient {
    private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(30);

    /** Why an attempt failed, and how long to wait before the next. */
    record Failure(String reason, Duration pause) {}

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NEVER)
            .build();
    private final Duration timeout;

    WebhookClient(Duration timeout) {
        this.timeout = timeout;
    }

    /** Empty if the target has taken the event. The answer's body is never read. */
    Optional<Failure> send(Webhook target, Delivery delivery) {
        try {
            HttpResponse<InputStream> answer = http.send(
                    target.request(delivery.eventId(), delivery.body(), Instant.now())
                            .timeout(timeout)
                            .build(),
                    HttpResponse.BodyHandlers.ofInputStream());
            answer.body().close();
            long asked = answer.headers()
                    .firstValue("Retry-After")
                    .filter(seconds -> seconds.matches("\\d{1,9}"))
                    .map(Long::parseLong)
                    .orElse(0L);
            return answer.statusCode() / 100 == 2
                    ? Optional.empty()
                    : failure("It answered " + answer.statusCode() + ".", delivery, asked);
        } catch (HttpTimeoutException e) {
            return failure("It did not answer within " + timeout.toSeconds() + " s.", delivery, 0);
        } catch (IOException e) {
            // The message may quote the address.
            return failure("It cannot be reached (" + e.getClass().getSimpleName() + ").", delivery, 0);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return failure("The service was stopping.", delivery, 0);
        }
    }

    private static Optional<Failure> failure(String reason, Delivery delivery, long askedSeconds) {
        long doubled = FIRST_PAUSE.toSeconds() << Math.min(delivery.attempts(), 30);
        return Optional.of(new Failure(
                reason, Duration.ofSeconds(Math.min(Math.max(doubled, askedSeconds), LONGEST_PAUSE.toSeconds()))));
    }
}
