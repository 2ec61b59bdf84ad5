package dev.coppice.lib.storage;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Files and folders over a bucket's flat keys. */
final class CloudStore implements ObjectStore {
    /** The most that one request moves, and so the most that a lost connection wastes. */
    static final int BLOCK_BYTES = 8 << 20;

    private static final int WIDTH = 16;

    /** A listing is held in the memory of the service, which also answers predictions. */
    private static final int MAX_LISTED = 500_000;

    private record Listed(List<StoredFile> files, Set<Location> folders) {}

    private final Location top;
    private final Bucket bucket;
    private final RetryingRequests requests;

    CloudStore(Location top, Bucket bucket, RetryingRequests requests) {
        this.top = top;
        this.bucket = bucket;
        this.requests = requests;
    }

    @Override
    public Optional<StoredFile> find(Location location) {
        return entry("read", location).filter(entry -> !entry.folder()).map(this::describe);
    }

    private Optional<Bucket.Entry> entry(String verb, Location location) {
        return location.equals(top)
                ? Optional.empty()
                : requests.ifPresent(verb, location, () -> bucket.find(key(location)));
    }

    @Override
    public List<StoredFile> list(Location folder, Search search) {
        List<StoredFile> files = new ArrayList<>();
        AtomicInteger seen = new AtomicInteger();
        for (List<Location> level = List.of(folder); !level.isEmpty(); ) {
            List<Listed> listed = ConcurrentRequests.map(level, WIDTH, each -> listOne(each, search, seen), () -> {});
            listed.forEach(each -> files.addAll(each.files()));
            level = listed.stream()
                    .flatMap(each -> each.folders().stream())
                    .filter(search::enters)
                    .toList();
        }
        files.sort(Comparator.comparing(file -> file.location().uri()));
        return files;
    }

    private Listed listOne(Location folder, Search search, AtomicInteger seen) {
        Optional<String> names = search.namesIn(folder);
        Bucket.Depth depth = names.isPresent() ? Bucket.Depth.ONE_LEVEL : Bucket.Depth.ALL_LEVELS;
        List<StoredFile> files = new ArrayList<>();
        Set<Location> folders = new LinkedHashSet<>();
        forEachPage(folder, names.orElse(""), depth, seen, page -> {
            page.entries().stream()
                    .filter(entry -> !entry.folder() && isPath(entry.key()))
                    .map(this::describe)
                    .filter(search::takes)
                    .forEach(files::add);
            page.folders().stream()
                    .map(key -> key.substring(0, key.length() - 1))
                    .filter(CloudStore::isPath)
                    .map(top::child)
                    .forEach(folders::add);
        });
        return new Listed(files, folders);
    }

    private void forEachPage(
            Location folder, String names, Bucket.Depth depth, AtomicInteger seen, Consumer<Bucket.Page> action) {
        String prefix = (folder.equals(top) ? "" : key(folder) + "/") + names;
        String next = null;
        do {
            String from = next;
            Bucket.Page page = requests.send("list", folder, () -> bucket.list(prefix, depth, from));
            if (seen.addAndGet(page.entries().size() + page.folders().size()) > MAX_LISTED) {
                throw new CoppiceException(
                        ErrorCode.TOO_LARGE,
                        "Cannot list %s: the search has passed %d names. Narrow the URI, with folders or the start of a name before its wildcards."
                                .formatted(folder, MAX_LISTED));
            }
            action.accept(page);
            next = page.next();
        } while (next != null);
    }

    /** Consoles mark a folder with a key that ends in a slash, and a key may hold names that no location can. */
    private static boolean isPath(String key) {
        return !key.isEmpty()
                && !key.endsWith("/")
                && Stream.of(key.split("/", -1)).noneMatch(name -> name.equals(".") || name.equals(".."));
    }

    @Override
    public InputStream read(StoredFile file, long offset, long length) {
        return read(file, offset, length, BLOCK_BYTES);
    }

    InputStream read(StoredFile file, long offset, long length, int maxBlockBytes) {
        return new RangeStream(
                offset,
                offset + Math.clamp(file.bytes() - offset, 0, length),
                maxBlockBytes,
                (from, count) -> readRange(file, from, count));
    }

    /** One request for at most {@link #BLOCK_BYTES}, all of which lie within the file. */
    byte[] readRange(StoredFile file, long offset, int length) {
        Location location = file.location();
        try {
            return requests.ifPresent(
                            "read", location, () -> bucket.read(key(location), file.version(), offset, length))
                    .orElseThrow(() -> StoredFile.changed(location, "been removed"));
        } catch (CoppiceException e) {
            // Azure answers alike for a file that has changed and one that is gone.
            throw e.code() == ErrorCode.FILE_CHANGED && find(location).isEmpty()
                    ? StoredFile.changed(location, "been removed")
                    : e;
        }
    }

    @Override
    public StoredFile write(Location location, InputStream content) {
        try {
            byte[] first = content.readNBytes(BLOCK_BYTES);
            if (first.length < BLOCK_BYTES) {
                return describe(requests.send("write", location, () -> bucket.put(key(location), first)));
            }
            Bucket.Upload upload = requests.send("write", location, () -> bucket.upload(key(location)));
            try {
                int blocks = 0;
                for (byte[] block = first; block.length > 0; block = content.readNBytes(upload.blockBytes(blocks))) {
                    put(location, upload, blocks++, block);
                }
                int all = blocks;
                return describe(requests.send("write", location, () -> upload.commit(all)));
            } catch (IOException | RuntimeException e) {
                abort(upload, e);
                throw e;
            }
        } catch (IOException e) {
            throw new CoppiceException(
                    ErrorCode.STORAGE_FAILED, "Cannot write %s: %s.".formatted(location, e.getMessage()), e);
        }
    }

    /** Makes one attempt, even for a thread that has been interrupted, which is how a job is cancelled. */
    private static void abort(Bucket.Upload upload, Exception reason) {
        boolean interrupted = Thread.interrupted();
        try {
            upload.abort();
        } catch (CloudException e) {
            reason.addSuppressed(e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void put(Location location, Bucket.Upload upload, int number, byte[] block) {
        requests.send("write", location, () -> {
            upload.put(number, block);
            return number;
        });
    }

    @Override
    public void delete(Location location) {
        List<Bucket.Entry> files = new ArrayList<>();
        forEachPage(location, "", Bucket.Depth.ALL_LEVELS, new AtomicInteger(), page -> files.addAll(page.entries()));
        files.removeIf(Bucket.Entry::folder);
        ConcurrentRequests.map(files, WIDTH, entry -> remove(location, entry), () -> {});
        entry("delete", location).ifPresent(entry -> remove(location, entry));
    }

    private Optional<Bucket.Entry> remove(Location location, Bucket.Entry entry) {
        return requests.ifPresent("delete", location, () -> {
            bucket.delete(entry);
            return entry;
        });
    }

    private StoredFile describe(Bucket.Entry entry) {
        return new StoredFile(top.child(entry.key()), entry.bytes(), entry.version());
    }

    private static String key(Location location) {
        return location.path().substring(1);
    }
}
