package dev.coppice.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Limit;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.steps.StepFormats;
import dev.coppice.service.api.access.AccessSettings;
import dev.coppice.service.api.transport.ClientSettings;
import dev.coppice.service.catalog.DataSettings;
import dev.coppice.service.machines.OnDemandSettings;
import dev.coppice.service.serving.ServingSettings;
import dev.coppice.service.supervisor.ClusterSettings;
import dev.coppice.service.supervisor.JobSettings;
import dev.coppice.service.supervisor.WorkerSettings;
import dev.coppice.service.tracking.TrackingSettings;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import io.smallrye.config.WithName;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the generated reference pages equal to the source. {@code -Dreference.update} rewrites them. */
class ReferenceTest {
    private static final String SETTINGS_HEADER = "| Setting | Default | Meaning |\n|---|---|---|\n";

    @Test
    void errors() throws IOException {
        check(
                "errors",
                "| Code | Status | Meaning |\n|---|---|---|\n"
                        + Stream.of(ErrorCode.values())
                                .map(code -> "| `%s` | %d | %s |\n"
                                        .formatted(
                                                code.wireName(),
                                                code.status(),
                                                SourceComments.of(ErrorCode.class, code.name())))
                                .collect(Collectors.joining()));
    }

    @Test
    void settings() throws IOException {
        String limits = Stream.of(Limit.values())
                .map(limit -> row(limit.variable(), null, SourceComments.of(Limit.class, limit.name())))
                .collect(Collectors.joining());
        check(
                "settings",
                String.join(
                        "\n",
                        section("Data and the catalog", DataSettings.class),
                        section("Access", AccessSettings.class, ClientSettings.class),
                        section("Serving", ServingSettings.class),
                        section("Jobs", WorkerSettings.class, JobSettings.class),
                        section("The pool", ClusterSettings.class),
                        section("Machines on demand", OnDemandSettings.class),
                        section("Tracking in MLflow", TrackingSettings.class),
                        "## Limits\n\n" + SETTINGS_HEADER + limits));
    }

    @Test
    void steps() throws IOException {
        check("steps", StepFormats.types().stream().map(ReferenceTest::step).collect(Collectors.joining("\n")));
    }

    private static String step(Class<?> type) {
        String text = SourceComments.of(type, type.getSimpleName());
        Step example = Json.read(text.replaceAll("(?s).*```json|```", ""), Step.class);
        assertThat(example).isInstanceOf(type);
        String when = switch (example) {
            case Step.RowChoosing _ -> "It only chooses rows, so it is skipped at predict time.\n\n";
            case Step.Keyed _ -> "It keeps [a table by key](../guides/keyed-steps.md), which ships with the model.\n\n";
            case Step.Fittable _ -> "It is [fitted](../guides/features.md#fitted-steps) on the training rows.\n\n";
            case Step.WholeTable _ -> "It needs [the whole table](../guides/transforms.md#whole-table-steps).\n\n";
            default -> "";
        };
        return "## %s%s\n\n%s\n"
                .formatted(
                        StepFormats.key(example),
                        example instanceof Step.Impute
                                ? ", with a strategy"
                                : example instanceof Step.Quantiles ? ", by quantiles" : "",
                        text.replace("```json", when + "```json"));
    }

    private static String section(String title, Class<?>... mappings) {
        return "## " + title + "\n\n" + SETTINGS_HEADER
                + Stream.of(mappings)
                        .flatMap(type -> rows(
                                type, type.getAnnotation(ConfigMapping.class).prefix()))
                        .sorted()
                        .collect(Collectors.joining());
    }

    /** Maps have sections of their own in the guides, and the launcher and the benchmarks set the other two that are left out. */
    private static Stream<String> rows(Class<?> type, String prefix) {
        return Stream.of(type.getDeclaredMethods())
                .filter(method -> Modifier.isAbstract(method.getModifiers()) && method.getReturnType() != Map.class)
                .filter(method -> !List.of("classpath", "idleRoute").contains(method.getName()))
                .flatMap(method -> {
                    WithName renamed = method.getAnnotation(WithName.class);
                    String name = prefix + "." + (renamed == null ? method.getName() : renamed.value());
                    if (type.equals(method.getReturnType().getEnclosingClass())) {
                        return rows(method.getReturnType(), name);
                    }
                    String variable = name.replaceAll("\\.|(?=[A-Z])", "_").toUpperCase(Locale.ROOT);
                    return Stream.of(row(
                            variable,
                            method.getAnnotation(WithDefault.class),
                            SourceComments.of(type, method.getName())));
                });
    }

    /** A default that is not a constant is the comment's sentence that starts with "By default". */
    private static String row(String variable, WithDefault constant, String comment) {
        Matcher sentence = Pattern.compile(" ?By default,? (.*?)\\.(?= |$)").matcher(comment);
        String fallback = constant != null ? "`" + constant.value() + "`" : sentence.find() ? sentence.group(1) : "";
        return "| `%s` | %s | %s |\n".formatted(variable, fallback, sentence.replaceFirst(""));
    }

    /** A page is written by hand down to its one HTML comment, and generated from there on. */
    private static void check(String name, String generated) throws IOException {
        Path page = Path.of("docs/reference", name + ".md");
        String present = Files.readString(page);
        String expected = present.substring(0, present.indexOf("-->")) + "-->\n\n" + generated;
        if (System.getProperty("reference.update") != null) {
            Files.writeString(page, expected);
        }
        assertThat(Files.readString(page))
                .as("Run ./coppice test --quick -Dreference.update")
                .isEqualTo(expected);
    }
}
