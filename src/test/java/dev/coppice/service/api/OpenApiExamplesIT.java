package dev.coppice.service.api;

import static dev.coppice.testing.TestService.body;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.service.catalog.Change;
import dev.coppice.testing.TestService;
import io.restassured.response.Response;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every example in the API's description runs against the demo. */
class OpenApiExamplesIT {
    /** The calls that make what the others need come first, and those that delete it last. */
    private static final List<String> FIRST =
            List.of("uploadDataset", "submitJob", "importModel", "setAlias", "putLog", "putSchedule");

    private static final List<String> LAST = List.of(
            "deleteBaseline",
            "deleteSchedule",
            "deleteLog",
            "deleteAlias",
            "deleteModel",
            "deletePipeline",
            "deleteJob",
            "deleteDataset");

    private record Route(String method, String path, JsonNode operation) {
        int order() {
            String id = operation.path("operationId").asText();
            return FIRST.contains(id) ? FIRST.indexOf(id) - FIRST.size() : LAST.indexOf(id) + 1;
        }

        boolean needsAnotherExample() {
            return operation.path("description").asText().contains(ExampleNotes.NEEDS);
        }

        boolean onlyReads() {
            return method.equals("get") || path.matches(".*/(predict|explain|infer|preview)");
        }
    }

    @Test
    void everyRouteHasAnExampleThatWorksAfterTheDemo(@TempDir Path folder) throws IOException {
        TestService.runDemo(folder);
        try (TestService service = new TestService(folder, Map.of())) {
            Files.writeString(
                    Files.createDirectory(service.files().resolve("taxi")).resolve("a.csv"), Examples.TRIPS);
            Files.writeString(
                    Files.createDirectory(service.files().resolve("models")).resolve("fare.txt"), Examples.LIGHTGBM);
            List<Route> routes = new ArrayList<>();
            body(service.get("/q/openapi?format=json"), 200)
                    .path("paths")
                    .forEachEntry((path, methods) -> methods.forEachEntry(
                            (method, operation) -> routes.add(new Route(method, path, operation))));
            // It has no example, since it takes a provider's code. ConsoleSignInIT calls it.
            routes.removeIf(
                    route -> route.operation().path("operationId").asText().equals("signIn"));
            List<Route> alone = routes.stream()
                    .filter(route -> route.onlyReads() && !route.needsAnotherExample())
                    .toList();
            assertThat(alone).hasSizeGreaterThan(30);

            alone.forEach(route -> call(service, route));
            routes.stream()
                    .filter(route -> !alone.contains(route))
                    .sorted(Comparator.comparingInt(Route::order))
                    .forEach(route -> call(service, route));
            // No example has taken away what another needs of the demo.
            alone.forEach(route -> call(service, route));
            checkChanges(body(service.get("/api/v1/changes?limit=1000"), 200));
        }
    }

    /** The tour takes every action that a request can, so a route that fails to record its caller shows here. */
    private static void checkChanges(JsonNode changes) {
        assertThat(changes.findValuesAsText("caller")).containsOnly("anonymous");
        assertThat(changes.findValuesAsText("action"))
                .containsAll(Stream.of(Change.Action.values())
                        .filter(action -> action != Change.Action.JOB_CANCELLED
                                && action != Change.Action.JOB_PRIORITIZED
                                && action != Change.Action.CHANGES_DELETED)
                        .map(Change.Action::toString)
                        .toList());
    }

    private static void call(TestService service, Route route) {
        List<Map.Entry<String, String>> bodies = new ArrayList<>();
        route.operation()
                .at("/requestBody/content")
                .forEachEntry((type, content) -> Stream.concat(
                                content.findValues("example").stream(),
                                content.path("examples").findValues("value").stream())
                        .forEach(example -> bodies.add(
                                Map.entry(type, example.isTextual() ? example.asText() : example.toString()))));
        assertThat(bodies.isEmpty())
                .as("%s has no example body", route.path())
                .isEqualTo(!route.operation().has("requestBody"));
        if (bodies.isEmpty()) {
            bodies.add(Map.entry("application/json", ""));
        }
        for (Map.Entry<String, String> example : bodies) {
            byte[] body = example.getValue()
                    .replace("file:///srv/", service.files().toUri().toString())
                    .getBytes(UTF_8);
            Response answer = service.send(route.method(), address(route), example.getKey(), body)
                    .extract()
                    .response();
            assertThat(answer.statusCode())
                    .as(() -> route.method() + " " + route.path() + ": " + answer.asString())
                    .isBetween(200, 204);
            if (route.path().equals("/api/v1/jobs") && route.method().equals("post")) {
                assertThat(answer.path("state").toString()).as(answer::asString).isEqualTo("succeeded");
            }
        }
    }

    private static String address(Route route) {
        String address = route.path() + "?";
        for (JsonNode parameter : route.operation().path("parameters")) {
            String name = parameter.path("name").asText();
            String example = parameter.path("example").asText();
            if (parameter.path("in").asText().equals("path")) {
                address = address.replace("{" + name + "}", example);
            } else if (!example.isEmpty()) {
                address += name + "=" + example + "&";
            }
        }
        return address.substring(0, address.length() - 1);
    }
}
