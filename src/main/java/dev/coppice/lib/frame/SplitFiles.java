package dev.coppice.lib.frame;

import dev.coppice.lib.dataset.Layout;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.storage.ConcurrentRequests;
import dev.coppice.lib.storage.LocalFile;
import dev.coppice.lib.storage.Range;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.lib.table.Schema;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gives one scan its Parquet splits as local files. Of a cloud file it fetches what the split needs, and while that is being
 * read it fetches the next splits. Thread-safe; there is nothing to close, since fetching ahead ends by itself.
 */
public final class SplitFiles {
    private static final int MAX_FILES_AHEAD = 16;
    private static final long MAX_BYTES_AHEAD = 1L << 30;

    /**
     * A file below this size is fetched whole, since a second round trip for the footer would cost more than the
     * unwanted columns.
     */
    private static final long SMALL_FILE_BYTES = 1 << 20;

    private final Storage storage;
    private final Snapshot snapshot;
    private final List<Split> splits;
    private final Runnable throwIfCancelled;
    private final NavigableMap<Split, Integer> places =
            new TreeMap<>(Comparator.comparingInt(Split::file).thenComparingLong(Split::firstRow));
    private final Map<Split, Future<?>> fetches = new ConcurrentHashMap<>();
    private final AtomicReference<@Nullable RuntimeException> firstFailure = new AtomicReference<>();

    public SplitFiles(Storage storage, Scan scan, Runnable throwIfCancelled) {
        this(storage, scan.snapshot(), scan.splits(), throwIfCancelled);
    }

    /** {@code splits} must be in the order in which they will be opened. */
    public SplitFiles(Storage storage, Snapshot snapshot, List<Split> splits, Runnable throwIfCancelled) {
        this.storage = storage;
        this.snapshot = snapshot;
        this.splits = splits;
        this.throwIfCancelled = throwIfCancelled;
        IntStream.range(0, splits.size()).forEach(place -> places.put(splits.get(place), place));
    }

    public Storage storage() {
        return storage;
    }

    public void throwIfCancelled() {
        throwIfCancelled.run();
    }

    public Snapshot snapshot() {
        return snapshot;
    }

    /** A file in which at least these columns of the split's rows can be read. The caller closes it. */
    public LocalFile open(Split split, List<String> columns) {
        LocalFile local = lease(split);
        try {
            if (local.isCopy()) {
                Future<?> fetch = fetches.computeIfAbsent(split, _ -> start(split, columns));
                fetchAhead(split, columns);
                ConcurrentRequests.await(fetch, throwIfCancelled);

                // Nothing is left to fetch, unless the columns have changed or the cache has needed the room.
                load(local, split, columns, throwIfCancelled);
            }
            return local;
        } catch (RuntimeException e) {
            local.close();
            firstFailure.compareAndSet(null, e);
            fetches.values().forEach(fetch -> fetch.cancel(true));
            throw Objects.requireNonNull(firstFailure.get());
        }
    }

    /** The pieces of a split share its copy. */
    private LocalFile lease(Split split) {
        return storage.lease(
                file(split), place(split).map(splits::get).orElse(split).firstRow());
    }

    /** The position in the scan of this split, or of the one that it is a piece of. */
    private Optional<Integer> place(Split split) {
        return Optional.ofNullable(places.floorEntry(split))
                .filter(found -> found.getKey().file() == split.file())
                .map(Map.Entry::getValue);
    }

    private void fetchAhead(Split present, List<String> columns) {
        int first = place(present).orElse(splits.size() - 1) + 1;
        long bytes = 0;
        for (Split split : splits.subList(first, Math.min(splits.size(), first + MAX_FILES_AHEAD))) {
            if (storage.isRemote(file(split).location())) {
                bytes += snapshot.bytes(split);
                boolean tooFar = bytes > MAX_BYTES_AHEAD && !split.equals(splits.get(first));
                if (tooFar || bytes > room()) {
                    return;
                }
                fetches.computeIfAbsent(split, _ -> start(split, columns));
            }
        }
    }

    /** Other workers share the cache, and what is fetched ahead must not be pushed out before it is read. */
    private long room() {
        return storage.cacheBytes() / 8;
    }

    private Future<?> start(Split split, List<String> columns) {
        return ConcurrentRequests.start(() -> {
            try (LocalFile local = lease(split)) {
                load(local, split, columns, () -> {});
                local.verify();
            }
        });
    }

    private void load(LocalFile local, Split split, List<String> columns, Runnable check) {
        long bytes = file(split).bytes();
        boolean picks = bytes > SMALL_FILE_BYTES;
        local.load(
                picks
                        ? ParquetRanges.wanted(local, bytes, split, storedNames(split, columns), check)
                        : List.of(new Range(0, bytes)),
                check);
    }

    /** The top-level columns that hold these. A struct is fetched whole. */
    private Set<String> storedNames(Split split, List<String> columns) {
        Set<String> wanted = columns.stream().map(Schema::key).collect(Collectors.toSet());
        Layout layout = snapshot.layout(split);
        return IntStream.range(0, layout.columns().size())
                .filter(index ->
                        wanted.contains(Schema.key(layout.columns().get(index).column())))
                .mapToObj(index -> Schema.key(layout.path(index).names().getFirst()))
                .collect(Collectors.toSet());
    }

    private StoredFile file(Split split) {
        return snapshot.file(split).file();
    }
}
