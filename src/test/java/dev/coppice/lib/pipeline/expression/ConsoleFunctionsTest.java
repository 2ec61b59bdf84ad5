package dev.coppice.lib.pipeline.expression;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConsoleFunctionsTest {
    @Test
    void theConsoleCompletesEveryFunction() throws IOException {
        String source = Files.readString(Path.of("src/main/resources/dev/coppice/console/requests/functions.js"));
        String scalars = source.substring(source.indexOf("FUNCTIONS"), source.indexOf("AGGREGATES"));

        assertThat(Pattern.compile("\"([\\w ]+)\"\\),")
                        .matcher(scalars)
                        .results()
                        .flatMap(names -> Stream.of(names.group(1).split(" ", -1)))
                        .filter(name -> !name.equals("CAST")))
                .containsExactlyInAnyOrderElementsOf(Functions.names());
    }
}
