package dev.coppice.lib.frame.delta;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.dataset.DeltaOptions;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StoredFile;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Finds a table's version by the times that its commits record. Delta Kernel would go by when the log's files were last
 * modified, which a copy of the table changes.
 */
record CommitTimes(Storage storage, Location table) {
    private static final Pattern COMMIT = Pattern.compile("\\d{20}\\.json");

    /** The last version that was committed by this time. */
    long versionAt(String timestamp) throws IOException {
        long millis = Math.floorDiv(DeltaOptions.micros(timestamp), 1000);
        Location log = table.child("_delta_log");
        List<StoredFile> commits = storage.list(log).stream()
                .filter(file -> COMMIT.matcher(file.location().below(log)).matches())
                .toList();
        int low = 0;
        int high = commits.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (millis(commits.get(middle)) <= millis) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        if (low == 0) {
            throw invalidRequest("Cannot read the Delta table %s as of %s: its log starts at %s. Give a later time."
                    .formatted(table, timestamp, Instant.ofEpochMilli(millis(commits.getFirst()))));
        }
        return version(commits.get(low - 1));
    }

    private long millis(StoredFile commit) throws IOException {
        try (var lines = new BufferedReader(new InputStreamReader(storage.open(commit, 0, commit.bytes()), UTF_8))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (line.contains("\"commitInfo\"")) {
                    JsonNode info = Json.read(line, JsonNode.class).path("commitInfo");
                    JsonNode time = info.path(info.hasNonNull("inCommitTimestamp") ? "inCommitTimestamp" : "timestamp");
                    if (time.isIntegralNumber()) {
                        return time.asLong();
                    }
                }
            }
        }
        throw invalidData("Cannot read the Delta table %s by time: its version %d records none. Give delta.version."
                .formatted(table, version(commit)));
    }

    private static long version(StoredFile commit) {
        return Long.parseLong(commit.location().name().replace(".json", ""));
    }
}
