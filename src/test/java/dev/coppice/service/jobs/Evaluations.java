package dev.coppice.service.jobs;

import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.util.List;
import java.util.stream.IntStream;

/** Requests of {@code evaluate} jobs, as their fields with backticks for quotes. */
record Evaluations(TestService service) {
    static String fields(String dataset, String... models) {
        return "`dataset`: `%s`, `models`: [`%s`]".formatted(dataset, String.join("`, `", models));
    }

    static String job(String fields) {
        return json("{`type`: `evaluate`, " + fields + "}");
    }

    JsonNode run(String fields) {
        return service.train(job(fields));
    }

    String train(String dataset, String more) {
        return service.train(request(dataset, more)).path("model").asText();
    }

    /** A classifier's rows, in which {@code y} is true more often as {@code x} rises. */
    static String chances(int rows) {
        return Tables.csv(
                rows, (x, colour, noise) -> x + (colour.equals("red") ? 2 : 0) + 3 * noise.nextGaussian() > 7);
    }

    /** An imported version and two trained ones, each with its own inputs and steps, on rows with gaps. */
    String regressions() {
        String training = service.upload(Tables.prices(600));
        String imported = service.importModel(
                new String(Tables.stump(10), UTF_8).replace("=a b", "=x shop").getBytes(UTF_8));
        String coded =
                train(training, "`rounds`: 8, `steps`: [{`categorify`: {`columns`: [`colour`]}}, {`filter`: `x < 9`}]");
        String plain = train(training, "`rounds`: 3, `features`: [`x`, `colour`]");
        String rows = Tables.prices(3000) + "1,,3,4.5\n,mauve,3,2\n2,red,3,\n";
        return fields(service.upload(rows), plain, coded, imported)
                + ", `segments`: [`colour`, `shop`], `partialDependence`: {`features`: [`x`, `colour`], `rows`: 200}";
    }

    String classifiers() {
        String training = service.upload(chances(600));
        return fields(
                        service.upload(chances(3000)),
                        train(training, "`rounds`: 2, `features`: [`x`]"),
                        train(training, "`rounds`: 8"))
                + ", `segments`: [`colour`], `partialDependence`: {`features`: [`x`], `points`: 5}";
    }

    static void assertSameFigures(JsonNode actual, JsonNode expected, double tolerance) {
        for (String part : List.of("rows", "versions", "segments")) {
            assertSame(part, actual.path(part), expected.path(part), tolerance);
        }
    }

    private static void assertSame(String place, JsonNode actual, JsonNode expected, double tolerance) {
        assertThat(actual.size()).as(place).isEqualTo(expected.size());
        if (expected.isObject()) {
            expected.forEachEntry((name, value) -> assertSame(place + "." + name, actual.path(name), value, tolerance));
        } else if (expected.isArray()) {
            IntStream.range(0, expected.size())
                    .forEach(i -> assertSame(place + "[" + i + "]", actual.path(i), expected.get(i), tolerance));
        } else if (expected.isFloatingPointNumber()) {
            assertThat(actual.asDouble(Double.NaN)).as(place).isCloseTo(expected.asDouble(), within(tolerance));
        } else {
            assertThat(actual).as(place).isEqualTo(expected);
        }
    }
}
