package dev.coppice.service.console;

import static dev.coppice.service.console.Browser.eventually;
import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.freshName;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.request;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.TestService;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.Keys;

/** Schedules, the queue, lineage, the change log and retention in the console. */
class ConsoleOperationsIT {
    @RegisterExtension
    static final Browser browser = new Browser();

    private final TestService service = TestService.shared();
    private final String dataset = service.upload(ConsoleRolloutIT.ORDERS);
    private final String model = freshName();

    private String training(String rows) {
        return request(rows, "`rounds`: 2, `features`: [`x`, `colour`], `model`: `" + model + "`");
    }

    private static String id(String job) {
        return job.substring(job.lastIndexOf('/') + 1);
    }

    @Test
    void schedulesAJobAndMindsTheQueue() {
        String job = service.submit(training(dataset).replaceFirst("}$", json(", `promote`: {`alias`: `next`}}")));
        service.awaitEnd(job);
        String name = freshName();
        String schedule = "/api/v1/schedules/" + name;
        browser.open(service, "#/jobs/" + id(job));
        try {
            browser.click("Schedule");
            browser.fill("Name", name);
            browser.choose("Runs", "By a cron expression");
            browser.fill("Cron expression", "daily");
            browser.click("Save");
            browser.sees("Let every run do this?", "It moves " + model + "@next to the new version.");
            browser.click("Schedule it");
            assertThat(browser.errorOf("Cron expression")).contains("five fields");
            assertThat(browser.audit().errors()).containsExactly("400");
            browser.screenshot("schedule-error");
            browser.fill("Cron expression", "0 0 29 2 *");
            browser.click("Save");
            browser.click("Schedule it");
            browser.sees("Train " + model + " on " + dataset, "No runs yet");
            browser.click("Pause");
            browser.sees("None until it is resumed");

            browser.click("Change");
            browser.choose("Runs", "Every week");
            browser.choose("On", "Friday");
            browser.choose("Time zone", "Europe/Paris");
            browser.click("Save");
            browser.sees("Replace the schedule " + name + "?", "0 0 29 2 *");
            browser.click("Replace");
            browser.sees("None until it is resumed", "Every Friday at 03:00, Europe/Paris");
            JsonNode stored = body(service.get(schedule), 200);
            assertThat(stored.path("cron").asText()).isEqualTo("0 3 * * FRI");
            assertThat(stored.at("/job/features")).hasToString(json("[`x`,`colour`]"));

            runsItBehindAnotherJob(name);
            reportsItsFailure(name);
        } finally {
            service.delete(schedule);
        }
    }

    private void runsItBehindAnotherJob(String name) {
        String blocker = service.occupy();
        try {
            String first = id(service.submit(json("{`type`: `profile`, `dataset`: `" + dataset + "`}")));
            browser.click("Run now");
            browser.click("Run");
            eventually(() -> assertThat(browser.rows("Runs")).hasSize(1));
            String run = browser.rows("Runs").getFirst().getFirst();
            browser.audit().usable();
            browser.screenshot("schedule");

            browser.click("Pool");
            queueIs("Job " + id(blocker), "Job " + first, run);
            browser.click("Priority of j" + run.substring(1));
            browser.fill("Priority", "5");
            browser.click("Save");
            queueIs("Job " + id(blocker), run, "Job " + first);
            eventually(() -> assertThat(browser.rows("Queue").get(1).get(3)).startsWith("It is next"));
            browser.audit().usable();
            browser.screenshot("queue");
            browser.click("Cancel job " + id(blocker));
            browser.sees("that work is lost");
            browser.click("Cancel the job");
            browser.sees("No job is running or waiting.");
        } finally {
            service.send("POST", blocker + "/cancel", "");
        }
        browser.click("Schedules");
        browser.click("New schedule");
        browser.fill("Name", name);
        browser.fill("Job to repeat", "profile " + dataset);
        eventually(
                () -> assertThat(browser.texts("[role=option]")).anyMatch(text -> text.contains("Profile " + dataset)));
        browser.screenshot("schedule-new");
        browser.press(Keys.ARROW_DOWN, Keys.ENTER);
        browser.sees("Each run: Profile ");
        browser.click("Save");
        browser.sees("The schedule " + name + " exists. Replace it?", "Every Friday at 03:00");
        browser.click("Close");
        browser.click("Close");
        browser.fill("Search", name);
        browser.screenshot("schedules");
        browser.click(name);
        eventually(() -> assertThat(browser.rows("Runs")).map(row -> row.get(1)).containsExactly("succeeded"));
    }

    private void queueIs(String... jobs) {
        eventually(() -> assertThat(browser.rows("Queue")).map(List::getFirst).containsExactly(jobs));
    }

    private void reportsItsFailure(String name) {
        browser.click("Resume");
        browser.sees("active");
        service.delete("/api/v1/datasets/" + dataset).statusCode(204);
        service.sql("UPDATE schedules SET next_run_at = 1000 WHERE name = '" + name + "'");
        eventually(() -> assertThat(
                        body(service.get("/api/v1/schedules/" + name), 200).has("lastRun"))
                .isTrue());
        browser.click("Home");
        browser.sees("No dataset '" + dataset + "'");
        browser.screenshot("home-failing");
        browser.click("Schedule " + name);
        browser.sees("could submit no job");
        browser.screenshot("schedule-failed");
        browser.click("Delete");
        browser.click("Delete");
        browser.sees("Jobs that run again and again.");
        service.get("/api/v1/schedules/" + name).statusCode(404);
    }

    @Test
    void tracesAVersionAndRemovesAnOldOne() {
        String prepared = freshName();
        service.train(json(
                "{`type`: `transform`, `dataset`: `%s`, `steps`: [{`filter`: `x > 1`}], `output`: {`dataset`: `%s`}}"
                        .formatted(dataset, prepared)));
        for (int version = 1; version <= 3; version++) {
            service.train(training(prepared));
        }
        service.delete("/api/v1/datasets/" + dataset).statusCode(204);
        browser.open(service, "#/models/" + model + "@2/lineage");
        eventually(() -> assertThat(browser.texts(".lineage-node > span"))
                .map(text -> text.replaceAll(" Job \\d+", ""))
                .containsExactly(dataset + " deleted", "transform", prepared, prepared, "train", model + "@2"));
        browser.audit().usable();
        browser.screenshot("lineage-model");
        browser.click(prepared);
        browser.click("Lineage");
        eventually(() -> assertThat(browser.texts("[aria-label='What was made of it'] > li"))
                .hasSize(3));
        browser.screenshot("lineage-dataset");

        try {
            removesTheSecondVersion();
        } finally {
            service.send("PUT", "/api/v1/retention", "{}").statusCode(200);
        }
        browser.click("Changes");
        browser.sees("Retention saved");
        browser.screenshot("changes");
        browser.fill("Name", model);
        browser.choose("Of", "All deletions");
        eventually(() -> assertThat(browser.rows("Changes"))
                .map(row -> row.subList(1, 3))
                .containsExactly(List.of("Version deleted", model + "@2")));
        browser.audit().usable();
    }

    private void removesTheSecondVersion() {
        browser.click("Retention");
        browser.sees("Nothing is removed.");
        browser.click("Remove old versions");
        browser.fill("Days since it was made", "0");
        browser.fill("Only these models", "a/b");
        browser.click("Try it, then save");
        assertThat(browser.errorOf("Only these models")).contains("a/b");
        assertThat(browser.audit().errors()).containsExactly("400");
        browser.screenshot("retention-error");
        browser.fill("Only these models", model);
        browser.click("Try it, then save");
        browser.sees("Versions: " + model + "@2", "Old enough, but in use: 1");
        assertThat(body(service.get("/api/v1/retention"), 200)).isEmpty();
        browser.screenshot("retention-dry-run");
        browser.click("Save the rule");
        browser.click("Apply now");
        browser.click("Remove");
        browser.sees("What was removed");
        browser.audit().usable();
        browser.screenshot("retention");
        service.get("/api/v1/models/" + model + "@2").statusCode(404);
    }
}
