package dev.coppice.storage;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Every file that Coppice reads or writes, within what configuration grants. Thread-safe. */
public final class Storage {
    private final ObjectStore store = new LocalStore();
    private final Location root;
    private final LocalRoots localRoots;

    public Storage(StorageSettings settings) {
        this.root = Uris.configured(settings.rootUri());
        this.localRoots = new LocalRoots(settings.localRoots());
    }

    /**
     * The files that users' URIs name: in the order of the URIs, each URI's by location, and none twice. Empty and
     * hidden files are passed over, but every URI must give a file.
     */
    public List<StoredFile> resolve(List<String> uris) {
        Map<Location, StoredFile> files = new LinkedHashMap<>();
        for (String uri : uris) {
            resolveOne(uri).forEach(file -> files.putIfAbsent(file.location(), file));
        }
        if (files.isEmpty()) {
            throw uris.isEmpty()
                    ? new CoppiceException(ErrorCode.INVALID_REQUEST, "uris must name a file, a folder or a glob.")
                    : new CoppiceException(
                            ErrorCode.INVALID_DATA, "Cannot read %s: it is empty.".formatted(uris.getFirst()));
        }
        return List.copyOf(files.values());
    }

    private List<StoredFile> resolveOne(String uri) {
        List<Glob> globs = Glob.parse(Uris.localPath(uri));
        List<StoredFile> files = new ArrayList<>();
        globs.forEach(glob -> files.addAll(match(glob)));
        if (files.isEmpty()) {
            boolean plain = globs.size() == 1 && globs.getFirst().names().isEmpty();
            String reason = plain
                    ? "there is no such file, and no folder with files in it. Check the path."
                    : "the glob matches no file. A * stays within one folder, and ** crosses folders.";
            throw new CoppiceException(ErrorCode.FILE_NOT_FOUND, "Cannot read %s: %s".formatted(uri, reason));
        }
        files.removeIf(file -> file.bytes() == 0);
        files.sort(Comparator.comparing(file -> file.location().uri()));
        return files;
    }

    private List<StoredFile> match(Glob glob) {
        Location base = granted(Location.local(Path.of(glob.base())));
        List<StoredFile> listed = store.list(base, folder -> {
            boolean wanted = glob.mayHold(folder.below(base));
            if (wanted) {
                localRoots.check(folder);
            }
            return wanted;
        });
        List<StoredFile> matched = listed.stream()
                .filter(file -> glob.matches(file.location().below(base)))
                .toList();
        matched.forEach(file -> localRoots.check(file.location()));
        return matched;
    }

    /** Creates or replaces a file, atomically and durably. The caller closes {@code content}. */
    public StoredFile write(Location location, InputStream content) {
        StoredFile written = store.write(granted(location), content);
        return new StoredFile(location, written.bytes(), written.version());
    }

    /** The caller closes the stream. */
    public InputStream open(Location location) {
        return open(location, 0, Long.MAX_VALUE);
    }

    /** Up to {@code length} bytes from {@code offset}. The caller closes the stream. */
    public InputStream open(Location location, long offset, long length) {
        return store.read(granted(location), offset, length);
    }

    /** Every file at any depth below a folder, in order of location; empty if there is no such folder. */
    public List<StoredFile> list(Location folder) {
        Location base = granted(folder);
        return store.list(base, _ -> true).stream()
                .map(file -> new StoredFile(folder.child(file.location().below(base)), file.bytes(), file.version()))
                .toList();
    }

    /** Where native code can read the file, provided that it is still as it was listed. */
    public Path localPath(StoredFile file) {
        Location location = granted(file.location());
        StoredFile now = store.list(location, _ -> false).stream()
                .filter(found -> found.location().equals(location))
                .findAny()
                .orElseThrow(() -> changed(file, "been removed"));
        // Our own files are written once, and copying the storage root to a new place gives them new versions.
        boolean sameVersion = file.location().isStored() || now.version().equals(file.version());
        if (now.bytes() != file.bytes() || !sameVersion) {
            throw changed(file, "changed");
        }
        return Path.of(location.path());
    }

    /** Removes a file, or a folder with all in it. Nothing there is not an error. */
    public void delete(Location location) {
        store.delete(granted(location));
    }

    private Location granted(Location location) {
        if (location.isStored()) {
            return root.child(location.path());
        }
        Location local = Uris.configured(location.uri());
        localRoots.check(local);
        return local;
    }

    private static CoppiceException changed(StoredFile file, String how) {
        return new CoppiceException(
                ErrorCode.FILE_CHANGED,
                "Cannot read %s: it has %s since the dataset was registered. Register the dataset again."
                        .formatted(file.location(), how));
    }
}
