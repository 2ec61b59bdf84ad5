package dev.coppice.service.cli.commands;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.error.Problem;
import dev.coppice.lib.json.Json;
import dev.coppice.service.cli.ProgressBar;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;

/** What a command prints. Its result goes to standard output, and all else to standard error. */
record Output(Shell shell, boolean json, boolean quiet) {
    /** Prints the answer itself with {@code --json}, and else the lines that sum it up. */
    void result(JsonNode answer, List<String> summary) {
        if (json) {
            shell.out().println(answer.toPrettyString());
        } else {
            summary.forEach(line -> shell.out().println(printable(line)));
        }
    }

    void warnings(JsonNode answer) {
        answer.path("warnings").forEach(warning -> note("Warning: " + warning.asText()));
    }

    void problem(Problem problem) {
        if (json) {
            shell.out().println(Json.write(problem));
        }
        note(problem.detail());
    }

    void note(String text) {
        shell.err().println(printable(text));
    }

    ProgressBar bar() {
        return new ProgressBar(
                quiet ? new PrintStream(OutputStream.nullOutputStream()) : shell.err(), shell.terminal());
    }

    /** A {@link PrintStream} hides a full disk or a closed pipe until it is asked. */
    void checkWritten() throws IOException {
        if (shell.out().checkError()) {
            throw new IOException("Cannot write to standard output.");
        }
    }

    /** Names and messages hold other people's text, which must not steer the terminal. */
    static String printable(String text) {
        return text.replaceAll("[\\p{Cc}&&[^\n\t]]", "\uFFFD");
    }
}
