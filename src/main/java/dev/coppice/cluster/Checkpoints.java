package dev.coppice.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.error.CoppiceException;
import dev.coppice.learn.Checkpoint;
import dev.coppice.spec.Json;
import dev.coppice.storage.Location;
import dev.coppice.storage.Storage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps a job's latest checkpoint in shared storage. Each write replaces the last whole, so any that is found is good. */
final class Checkpoints {
    private static final System.Logger LOG = System.getLogger(Checkpoints.class.getName());
    private static final String FILE = "checkpoint.json";

    private final Storage storage;
    private final Location folder;
    private final double intervalSeconds;
    private long last = System.nanoTime();

    Checkpoints(Storage storage, Location folder, double intervalSeconds) {
        this.storage = storage;
        this.folder = folder;
        this.intervalSeconds = intervalSeconds;
    }

    static @Nullable Checkpoint latest(Storage storage, Location folder) {
        if (storage.find(folder.child(FILE)).isEmpty()) {
            return null;
        }
        try (InputStream file = storage.open(folder.child(FILE))) {
            return Json.read(new String(file.readAllBytes(), UTF_8), Checkpoint.class);
        } catch (IOException | UncheckedIOException e) {
            LOG.log(System.Logger.Level.WARNING, "Training starts anew, since its checkpoint cannot be read: " + e);
            return null;
        }
    }

    /** Writes one if it is due. A job does not fail for want of a checkpoint. */
    void offer(Supplier<Checkpoint> checkpoint) {
        if ((System.nanoTime() - last) / 1e9 < intervalSeconds) {
            return;
        }
        try {
            storage.write(
                    folder.child(FILE),
                    new ByteArrayInputStream(Json.write(checkpoint.get()).getBytes(UTF_8)));
        } catch (CoppiceException e) {
            LOG.log(System.Logger.Level.WARNING, "No checkpoint was saved. " + e.getMessage());
        }
        last = System.nanoTime();
    }
}
