package dev.coppice.service.cli.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.json.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Map;

/** What a command gave, run in this process. */
record Run(int status, String out, String err) {
    static Run of(Map<String, String> environment, String input, String... arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Shell shell = new Shell(
                new ByteArrayInputStream(input.getBytes(UTF_8)),
                new PrintStream(out, true, UTF_8),
                new PrintStream(err, true, UTF_8),
                false,
                environment);
        return new Run(ClientMain.run(shell, arguments), out.toString(UTF_8), err.toString(UTF_8));
    }

    /** Its standard output. */
    String succeeded() {
        assertThat(status).as(err).isZero();
        return out;
    }

    JsonNode json() {
        return Json.read(succeeded(), JsonNode.class);
    }

    /** Its standard error. */
    String failed(int expected) {
        assertThat(status).as(out + err).isEqualTo(expected);
        return err;
    }
}
