package dev.coppice.lib.storage;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Limit;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every file that Coppice reads or writes, within what configuration grants. Thread-safe, and cheap to make. */
public final class Storage {
    private final LocalStore localStore = new LocalStore();
    private final LocalRoots localRoots;
    private final Connections connections;
    private final Location root;
    private final @Nullable Long cacheBytes;
    private @Nullable Set<StoredFile> leased;

    public Storage(StorageSettings settings) {
        this.localRoots = new LocalRoots(settings.localRoots());
        this.connections = new Connections(settings.connections());
        this.cacheBytes = settings.cacheBytes();
        Address address = Uris.configured(settings.rootUri());
        if (address.cloud() != null && settings.rootConnection() == null) {
            throw Uris.invalid(
                    "COPPICE_STORAGE_URI", "it is in a cloud, so COPPICE_STORAGE_CONNECTION must name a connection");
        }
        this.root = locate(address, Percent.decode(address.path()), settings.rootConnection(), null);
    }

    /** A storage for one task. It remembers the local files that it leases, for {@link #verifyLeased}. */
    public static Storage forTask(StorageSettings settings) {
        Storage storage = new Storage(settings);
        storage.leased = ConcurrentHashMap.newKeySet();
        return storage;
    }

    /**
     * Fails if a local file that was leased since the last call has changed. Cloud files need no such check, since each
     * request names the version that it reads.
     */
    public void verifyLeased() {
        if (leased != null) {
            leased.forEach(file -> file.verify(localStore));
            leased.clear();
        }
    }

    /** Whether these are one file, under one name or through a link. */
    public boolean isSameFile(StoredFile one, StoredFile other) {
        if (isRemote(one.location()) || isRemote(other.location())) {
            return one.location().uri().equals(other.location().uri());
        }
        return LocalStore.isSameFile(granted(one.location()), granted(other.location()));
    }

    /** The files of URIs that need no connection. */
    public List<StoredFile> resolve(List<String> uris) {
        return resolve(uris, null, null);
    }

    /**
     * The files that users' URIs name: in the order of the URIs, each URI's by location, and none twice. Empty and
     * hidden files are passed over, but every URI must give a file.
     *
     * @param account the storage account of the Azure URIs that name none
     */
    public List<StoredFile> resolve(List<String> uris, @Nullable String connection, @Nullable String account) {
        Map<Location, StoredFile> files = new LinkedHashMap<>();
        Set<Location> counted = ConcurrentHashMap.newKeySet();
        Consumer<Location> count = file -> {
            counted.add(file);
            Limit.FILES.check(counted.size(), "The dataset");
        };
        ConcurrentRequests.map(uris, FileSearch.WIDTH, uri -> resolveOne(uri, connection, account, count), () -> {})
                .forEach(found -> found.forEach(file -> files.putIfAbsent(file.location(), file)));
        if (files.isEmpty()) {
            throw uris.isEmpty()
                    ? invalidRequest("uris must name a file, a folder or a glob.")
                    : invalidData("Cannot read %s: it is empty.".formatted(uris.getFirst()));
        }
        return List.copyOf(files.values());
    }

    private List<StoredFile> resolveOne(
            String uri, @Nullable String connection, @Nullable String account, Consumer<Location> count) {
        Address address = Uris.parse(uri);
        return FileSearch.find(uri, Glob.parse(address.path()), glob -> {
            Location base = granted(locate(address, glob.base(), connection, account));
            return new FileSearch(store(base), base, glob, this::granted, count);
        });
    }

    /** The places that URIs name with no wildcard, each a file or a folder. It makes no request. */
    public Set<Location> named(List<String> uris, @Nullable String connection, @Nullable String account) {
        return uris.stream()
                .map(Uris::parse)
                .flatMap(address -> Glob.parse(address.path()).stream()
                        .filter(glob -> glob.names().isEmpty())
                        .map(glob -> locate(address, glob.base(), connection, account)))
                .collect(Collectors.toSet());
    }

    /** Where a user's URI asks for a file or a folder to be written. It makes no request, so it suits a submission. */
    public Location target(String uri, @Nullable String connection) {
        Address address = Uris.parse(uri);
        List<Glob> globs = Glob.parse(address.path());
        if (globs.size() > 1 || !globs.getFirst().names().isEmpty()) {
            throw Uris.invalid(uri, "a place to write cannot be a glob");
        }
        if (address.cloud() != null && connection == null) {
            throw Uris.invalid(uri, "writing to a cloud needs a 'connection'");
        }
        Location target = granted(locate(address, globs.getFirst().base(), connection, null));
        boolean ours = (target.isLocal() && root.isLocal())
                ? LocalRoots.overlap(target, root)
                : root.holds(target) || target.holds(root);
        if (ours) {
            throw new CoppiceException(
                    ErrorCode.ACCESS_DENIED,
                    "Cannot write %s: Coppice keeps its own files there. Choose another folder.".formatted(target));
        }
        return target;
    }

    /** Creates or replaces a file, atomically and durably. The caller closes {@code content}. */
    public StoredFile write(Location location, InputStream content) {
        Location granted = granted(location);
        return as(location, store(granted).write(granted, content));
    }

    /** The memory that {@link #write} may take for a file under the storage root. */
    public long writeBufferBytes() {
        return root.isLocal() ? 0 : 2L * CloudStore.BLOCK_BYTES;
    }

    /** The whole file in small ranges, for a reader that may stall while it holds one. The caller closes the stream. */
    public InputStream openInSmallRanges(StoredFile file) {
        StoredFile pinned = pinned(file);
        return pinned.location().isLocal()
                ? localStore.read(pinned, 0, pinned.bytes())
                : connections.store(pinned.location()).read(pinned, 0, pinned.bytes(), RangeStream.FIRST_BLOCK_BYTES);
    }

    /** As {@link #write}, but takes a local file away, and copies nothing if it can be renamed. */
    public StoredFile move(Path file, Location location) {
        Location granted = granted(location);
        return as(location, store(granted).move(file, granted));
    }

    /** The file as it is now; empty for a folder, or for nothing. */
    public Optional<StoredFile> find(Location location) {
        Location granted = granted(location);
        return store(granted).find(granted).map(file -> as(location, file));
    }

    /** The file as it is now. The caller closes the stream. */
    public InputStream open(Location location) {
        Location granted = granted(location);
        ObjectStore store = store(granted);
        StoredFile file = store.find(granted)
                .orElseThrow(() -> new CoppiceException(
                        ErrorCode.FILE_NOT_FOUND, "Cannot read %s: there is no such file.".formatted(granted)));
        return store.read(file, 0, Long.MAX_VALUE);
    }

    /** Up to {@code length} bytes from {@code offset}, of the file as it was listed. The caller closes the stream. */
    public InputStream open(StoredFile file, long offset, long length) {
        StoredFile pinned = pinned(file);
        return store(pinned.location()).read(pinned, offset, length);
    }

    /** Every file at any depth below a folder, in order of location; empty if there is no such folder. */
    public List<StoredFile> list(Location folder) {
        Location base = granted(folder);
        return store(base).list(base, Search.ALL).stream()
                .map(file -> as(folder.child(file.location().below(base)), file))
                .toList();
    }

    /** The place in a form that a storage with another root can find. */
    public Location absolute(Location location) {
        return granted(location);
    }

    /** Whether the file has to be fetched before native code can read it. */
    public boolean isRemote(Location location) {
        return !(location.isStored() ? root : location).isLocal();
    }

    /**
     * The file as it was listed, or an empty copy that can be filled from it. The caller closes it.
     *
     * @param part the same number whenever the same piece of the file is wanted
     */
    public LocalFile lease(StoredFile file, long part) {
        StoredFile pinned = pinned(file);
        if (isRemote(file.location())) {
            return new CachedFile(connections.store(pinned.location()), pinned, part, FileCache.shared(cacheBytes));
        }
        pinned.verify(localStore);
        if (leased != null) {
            leased.add(pinned);
        }
        return () -> Path.of(pinned.location().path());
    }

    /** What this process keeps of cloud files. */
    public long cacheBytes() {
        return FileCache.shared(cacheBytes).limit();
    }

    /** Removes a file, or a folder with all in it. Nothing there is not an error. */
    public void delete(Location location) {
        Location granted = granted(location);
        store(granted).delete(granted);
    }

    /** Our own files are written once, and copying the storage root to a new place gives them new versions. */
    private StoredFile pinned(StoredFile file) {
        Location location = granted(file.location());
        if (!file.location().isStored()) {
            return file;
        }
        StoredFile now =
                store(location).find(location).orElseThrow(() -> StoredFile.changed(file.location(), "been removed"));
        return new StoredFile(location, file.bytes(), now.version());
    }

    private Location locate(Address address, String path, @Nullable String connection, @Nullable String account) {
        if (address.cloud() == null) {
            Optional.ofNullable(connection).ifPresent(connections::named);
            return Location.local(Path.of(path));
        }
        Location top = connections.top(address, connection, account);
        List<String> names = Stream.of(path.split("/", -1))
                .filter(name -> !name.isEmpty() && !name.equals("."))
                .toList();
        if (names.contains("..")) {
            throw Uris.invalid(top + path, "a cloud path cannot hold '..'");
        }
        return top.child(String.join("/", names));
    }

    private Location granted(Location location) {
        if (location.isStored()) {
            return root.child(location.path());
        }
        if (location.isLocal()) {
            localRoots.check(location);
        }
        return location;
    }

    private ObjectStore store(Location location) {
        return location.isLocal() ? localStore : connections.store(location);
    }

    private static StoredFile as(Location location, StoredFile file) {
        return new StoredFile(location, file.bytes(), file.version());
    }
}
