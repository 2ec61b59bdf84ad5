package dev.coppice.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.coppice.lib.json.Json;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the manual's {@code sh} blocks in a shell against one new service. Only the port is changed. */
class ManualIT {
    private static final Pattern EXAMPLE = Pattern.compile("```sh\n(.*?)```(?:\n\n```json\n(.*?)```)?", Pattern.DOTALL);

    @TempDir
    static Path folder;

    private static TestService service;

    @BeforeAll
    static void start() throws IOException {
        Files.copy(Path.of("docs/trips.csv"), folder.resolve("trips.csv"));
        Files.copy(
                Path.of("docs/trips.csv"),
                Files.createDirectory(folder.resolve("docs")).resolve("trips.csv"));
        service = new TestService(folder.resolve("service"), Map.of());
    }

    @AfterAll
    static void stop() {
        service.close();
    }

    /** In the order in which a reader meets them. The guides start from what the tutorial leaves. */
    static Stream<Path> pagesWithExamples() throws IOException {
        List<Path> pages = new ArrayList<>(List.of(Path.of("README.md")));
        for (Path page : ManualTest.docsInReadingOrder()) {
            if (EXAMPLE.matcher(Files.readString(page)).find()) {
                pages.add(page);
            }
        }
        return pages.stream();
    }

    @ParameterizedTest
    @MethodSource("pagesWithExamples")
    void eachExampleGivesTheAnswerThatIsShown(Path page) throws Exception {
        List<MatchResult> examples =
                EXAMPLE.matcher(Files.readString(page)).results().toList();
        assertThat(examples).isNotEmpty();
        for (MatchResult example : examples) {
            assertThat(example.group(2))
                    .as("the answer to %s", example.group(1))
                    .isNotNull();
            List<JsonNode> answers = run(example.group(1));
            assertThat(answers.subList(0, answers.size() - 1))
                    .noneMatch(answer -> answer.has("code") || answer.hasNonNull("error"));
            assertShows(example.group(1), answers.getLast(), Json.read(example.group(2), JsonNode.class));
        }
    }

    private static List<JsonNode> run(String script) throws Exception {
        Process shell = new ProcessBuilder(
                        "sh",
                        "-ec",
                        script.replace(
                                "localhost:8080", service.process().base().getAuthority()))
                .directory(folder.toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        String output = new String(shell.getInputStream().readAllBytes(), UTF_8);
        assertThat(shell.waitFor()).as(output).isZero();
        return new ObjectMapper()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(output)
                .readAll();
    }

    /** A page may leave fields out and cut lists of objects short. Trained numbers vary a little between devices. */
    private static void assertShows(String place, JsonNode actual, JsonNode shown) {
        if (shown.isObject()) {
            shown.forEachEntry((name, value) -> assertShows(place + "." + name, actual.path(name), value));
        } else if (shown.isArray()) {
            if (!shown.path(0).isObject()) {
                assertThat(actual.size()).as(place).isEqualTo(shown.size());
            }
            IntStream.range(0, shown.size())
                    .forEach(i -> assertShows(place + "[" + i + "]", actual.path(i), shown.get(i)));
        } else if (shown.isFloatingPointNumber()) {
            assertThat(actual.asDouble(Double.NaN)).as(place).isCloseTo(shown.asDouble(), withinPercentage(5));
        } else {
            assertThat(actual).as(place).isEqualTo(shown);
        }
    }
}
