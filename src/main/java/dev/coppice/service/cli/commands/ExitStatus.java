package dev.coppice.service.cli.commands;

import dev.coppice.lib.error.ErrorCode;
import java.util.LinkedHashMap;
import java.util.Map;

/** How a command ended, for scripts. A released status keeps its number. */
enum ExitStatus {
    DONE(0, "Done"),
    FAILED(1, "The job failed or was cancelled, or the service met a fault"),
    USAGE(2, "The arguments are wrong, or a local file cannot be read or written"),
    REFUSED(3, "The service refused the request"),
    NOT_FOUND(4, "There is no such dataset, model, alias or job"),
    DENIED(5, "The key is missing or wrong, or its role does not allow this"),
    UNAVAILABLE(6, "The service is busy or cannot be reached: try again"),
    /** The JVM's own status for SIGINT. */
    INTERRUPTED(130, "Ctrl-C");

    private final int code;
    private final String meaning;

    ExitStatus(int code, String meaning) {
        this.code = code;
        this.meaning = meaning;
    }

    int code() {
        return code;
    }

    static ExitStatus of(ErrorCode error) {
        return switch (error.status()) {
            case 401, 403 -> DENIED;
            case 404 -> NOT_FOUND;
            case 408, 429, 503 -> UNAVAILABLE;
            default -> error.status() < 500 ? REFUSED : FAILED;
        };
    }

    static Map<String, String> help() {
        Map<String, String> lines = new LinkedHashMap<>();
        for (ExitStatus status : values()) {
            lines.put("%3d".formatted(status.code), status.meaning);
        }
        return lines;
    }
}
