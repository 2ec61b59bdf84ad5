package dev.coppice.service.cli.commands;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Problem;
import dev.coppice.service.cli.ApiClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.URI;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What every command shares: its service, its common options, and how an error becomes a message and a status. */
abstract class ClientCommand implements Callable<Integer> {
    private static final String DEFAULT_URL = "http://127.0.0.1:8080";

    @Option(
            names = "--url",
            order = 100,
            paramLabel = "URL",
            description =
                    "The service: by default COPPICE_URL, or " + DEFAULT_URL + ". Its key goes in COPPICE_API_KEY.")
    private @Nullable String url;

    @Option(names = "--json", order = 101, description = "Print the service's answer, or its error, as JSON.")
    private boolean json;

    @Option(
            names = {"-q", "--quiet"},
            order = 102,
            description = "Show no progress.")
    private boolean quiet;

    @SuppressWarnings("unused") // picocli acts on it.
    @Option(
            names = {"-h", "--help"},
            order = 103,
            usageHelp = true,
            description = "Show this help.")
    private boolean help;

    private @Nullable Shell shell;

    /**
     * Does the command's work. A fault of the connection is unchecked.
     *
     * @throws IOException for a local file
     */
    abstract ExitStatus run(ApiClient api, Output output) throws IOException;

    final void runIn(Shell shell) {
        this.shell = shell;
    }

    final Shell shell() {
        return requireNonNull(shell);
    }

    @Override
    public final Integer call() {
        Output output = new Output(shell(), json, quiet);
        String address = Objects.requireNonNullElse(url != null ? url : variable("COPPICE_URL"), DEFAULT_URL);
        try (ApiClient api = new ApiClient(parse(address), key())) {
            ExitStatus status = run(api, output);
            output.checkWritten();
            return status.code();
        } catch (UsageException e) {
            return fail(output, Problem.of(ErrorCode.INVALID_REQUEST, e.getMessage()), ExitStatus.USAGE);
        } catch (IOException e) {
            return fail(output, Problem.of(ErrorCode.INVALID_REQUEST, LocalFiles.describe(e)), ExitStatus.USAGE);
        } catch (CoppiceException e) {
            return fail(output, Problem.of(e), ExitStatus.of(e.code()));
        } catch (UncheckedIOException e) {
            String detail = e.getCause() instanceof ConnectException
                    ? "No service answers at %s. Start one with 'coppice serve', or name it in COPPICE_URL."
                            .formatted(address)
                    : "The connection to %s failed: %s"
                            .formatted(address, Throwables.getRootCause(e).getMessage());
            return fail(output, Problem.of(ErrorCode.UNAVAILABLE, detail), ExitStatus.UNAVAILABLE);
        }
    }

    private static int fail(Output output, Problem problem, ExitStatus status) {
        output.problem(problem);
        return status.code();
    }

    private static URI parse(String address) {
        if (!address.matches("https?://([a-zA-Z0-9.-]+|\\[[0-9a-fA-F:]+])(:\\d{1,5})?(/[\\w./~-]*)?")) {
            throw new UsageException("The service's URL must be like " + DEFAULT_URL + ", with no user or query.");
        }
        return URI.create(address);
    }

    private @Nullable String key() {
        String key = variable("COPPICE_API_KEY");
        // The HTTP client's own complaint would print the key.
        if (key != null && !key.matches("\\p{Print}+")) {
            throw new UsageException("COPPICE_API_KEY must be one line of ASCII.");
        }
        return key;
    }

    private @Nullable String variable(String name) {
        String value = shell().environment().getOrDefault(name, "").strip();
        return value.isEmpty() ? null : value;
    }
}
