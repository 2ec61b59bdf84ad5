package dev.coppice.service.webhooks;

import static dev.coppice.testing.WebhookReceiver.SECRET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.service.catalog.WebhookOutbox.Delivery;
import dev.coppice.service.webhooks.WebhookClient.Failure;
import dev.coppice.testing.WebhookReceiver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WebhookTest {
    private static final String URL = "http://127.0.0.1:1/hook";

    private static Optional<Failure> send(String url, int failedBefore, Duration timeout, String... secrets) {
        return new WebhookClient(timeout)
                .send(
                        new Webhook("ci", url, List.of(secrets), List.of()),
                        new Delivery(1, "evt_1", "\"é\"", failedBefore));
    }

    private static Optional<Failure> send(String url, int failedBefore) {
        return send(url, failedBefore, Duration.ofMinutes(1), SECRET);
    }

    @Test
    void signsTheExampleOfStandardWebhooks() {
        Webhook target = new Webhook("ci", URL, List.of("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"), List.of());
        assertThat(target.request(
                                "msg_p5jXN8AQM9LWM0D4loKWxJek",
                                "{\"test\": 2432232314}",
                                Instant.ofEpochSecond(1614265330))
                        .build()
                        .headers()
                        .firstValue("webhook-signature"))
                .contains("v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
    }

    @Test
    void aReceiverThatKnowsEitherSecretTakesIt() throws IOException {
        String other = "A".repeat(32);
        try (WebhookReceiver receiver = new WebhookReceiver()) {
            assertThat(send(receiver.url("/"), 0, Duration.ofMinutes(1), other, SECRET))
                    .isEmpty();
            assertThat(send(receiver.url("/"), 0, Duration.ofMinutes(1), other))
                    .contains(new Failure("It answered 401.", Duration.ofSeconds(1)));
        }
    }

    @Test
    void thePauseDoublesUpToHalfAnHourAndHeedsRetryAfter() throws IOException {
        try (WebhookReceiver receiver = new WebhookReceiver()) {
            receiver.statuses.put("/", 503);
            assertThat(send(receiver.url("/"), 3).orElseThrow().pause()).hasSeconds(8);
            assertThat(send(receiver.url("/"), 200).orElseThrow().pause()).hasMinutes(30);
            receiver.answerHeaders.put("Retry-After", "120");
            assertThat(send(receiver.url("/"), 0).orElseThrow().pause()).hasMinutes(2);
        }
    }

    @Test
    void aRedirectIsNotFollowed() throws IOException {
        try (WebhookReceiver receiver = new WebhookReceiver()) {
            receiver.statuses.put("/old", 307);
            receiver.answerHeaders.put("Location", receiver.url("/new"));
            assertThat(send(receiver.url("/old"), 0).orElseThrow().reason()).isEqualTo("It answered 307.");
            assertThat(receiver.received).hasSize(1);
        }
    }

    @Test
    void aTargetThatNeverAnswersTimesOut() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThat(send("http://127.0.0.1:" + silent.getLocalPort(), 0, Duration.ofMillis(50), SECRET)
                            .orElseThrow()
                            .reason())
                    .startsWith("It did not answer");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "'', good, job.ended, its url must be",
        "file:///hidden, good, job.ended, its url must be",
        "https://user:hidden@host/, good, job.ended, its url must be",
        "https://host/hidden path, good, job.ended, its url must be",
        "https://host/, hidden, job.ended, its secret must be",
        "https://host/, hidden!hidden!hidden!hidden!hidden!, job.ended, its secret must be",
        "https://host/, , job.ended, it needs a secret",
        "https://host/, good, job.end, there is no event 'job.end'"
    })
    void aWrongSettingIsNamedAndNotRepeated(String url, String secret, String event, String reason) {
        List<String> secrets = secret == null ? List.of() : List.of(secret.replace("good", SECRET));
        assertThatThrownBy(() -> new Webhook("ci", url, secrets, List.of(event)))
                .hasMessageStartingWith("Cannot use the webhook 'ci': " + reason)
                .hasMessageNotContaining("hidden");
    }

    @Test
    void aMisspeltVariableIsRefused() {
        Webhook.checkVariable("COPPICE_WEBHOOKS_CI_URL");
        assertThatThrownBy(() -> Webhook.checkVariable("COPPICE_WEBHOOKS_MY_CI_URL"))
                .hasMessageStartingWith("Unknown setting COPPICE_WEBHOOKS_MY_CI_URL.");
    }
}
