package dev.coppice.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The manual's links lead somewhere, and the README leads to every page. */
class ManualTest {
    private static final Path README = Path.of("README.md");
    private static final Pattern LOCAL_LINK = Pattern.compile("]\\((?!https?:)([^)#]*)#?([^)]*)\\)");

    static Stream<Path> pages() throws IOException {
        return Stream.concat(
                Stream.of("README.md", "CHANGELOG.md", "examples/README.md", "clients/python/README.md")
                        .map(Path::of),
                docs().stream());
    }

    private static List<Path> docs() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of("docs"))) {
            return files.filter(file -> file.toString().endsWith(".md"))
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyLinkHasItsFileAndHeading(Path page) throws IOException {
        for (MatchResult link : links(page)) {
            Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
            assertThat(target).exists();
            if (!link.group(2).isEmpty()) {
                assertThat(anchors(target)).as(link.group()).contains(link.group(2));
            }
        }
    }

    @Test
    void theReadmeListsEveryPage() throws IOException {
        assertThat(docsInReadingOrder()).containsAll(docs());
    }

    /** As the README's table of pages lists them. */
    static List<Path> docsInReadingOrder() throws IOException {
        String readme = Files.readString(README);
        return LOCAL_LINK
                .matcher(readme.substring(readme.indexOf("## Documentation")))
                .results()
                .map(link -> Path.of(link.group(1)))
                .filter(page -> page.startsWith("docs"))
                .distinct()
                .toList();
    }

    private static List<MatchResult> links(Path page) throws IOException {
        return LOCAL_LINK.matcher(Files.readString(page)).results().toList();
    }

    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(line -> line.toLowerCase(Locale.ROOT)
                        .replaceAll("[^a-z0-9 -]", "")
                        .strip()
                        .replace(' ', '-'))
                .toList();
    }
}
