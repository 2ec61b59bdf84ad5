package dev.coppice.executor.transform;

import dev.coppice.lib.frame.FileSink;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.lib.storage.WriteJournal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.IntFunction;

/** Stores the files that a task writes. Thread-safe. */
public final class PartFiles implements FileSink {
    public record Part(int number, StoredFile file, long rows) {}

    private final Storage storage;
    private final Location folder;
    private final IntFunction<String> names;
    private final Map<Integer, Part> parts = new ConcurrentSkipListMap<>();

    /** {@code names} gives each part's path below the folder. */
    PartFiles(Storage storage, Location folder, IntFunction<String> names) {
        this.storage = storage;
        this.folder = folder;
        this.names = names;
    }

    /** Numbered files for one worker's rank or one partition. Their names sort as their rows do. */
    static PartFiles numbered(Storage storage, Location folder, int share) {
        return new PartFiles(storage, folder, part -> "part-%05d-%05d.parquet".formatted(share, part));
    }

    @Override
    public void accept(int part, Path file, long rows) {
        String name = names.apply(part);
        Location target = folder.isStored() ? folder.child(name) : new WriteJournal(storage, folder).claim(name);
        parts.put(part, new Part(part, storage.move(file, target), rows));
    }

    List<Part> parts() {
        return List.copyOf(parts.values());
    }
}
