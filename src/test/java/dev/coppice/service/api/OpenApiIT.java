package dev.coppice.service.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The API's description is the one in the repository. */
class OpenApiIT {
    private static final Path DOCUMENT = Path.of("openapi/openapi.yaml");

    @Test
    void theDocumentIsCurrent() throws IOException {
        String served =
                TestService.shared().get("/q/openapi").statusCode(200).extract().asString();
        if (Boolean.getBoolean("openapi.update")) {
            Files.writeString(DOCUMENT, served);
        }
        assertThat(Files.readString(DOCUMENT))
                .as("To bring it up to date: ./coppice test -Dopenapi.update")
                .isEqualTo(served);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/q/swagger-ui/", "/q/metrics", "/q/health/live"})
    void theOperatorsPagesAreOn(String page) {
        TestService.shared().get(page).statusCode(200);
    }
}
