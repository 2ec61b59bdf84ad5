package dev.coppice.storage;

import java.io.InputStream;
import java.util.List;
import java.util.function.Predicate;

/** One kind of storage. Locations are absolute, and failures are {@code CoppiceException}s. */
interface ObjectStore {
    /**
     * The file at {@code location}, or the files at any depth below it, in order of location; empty if there is
     * nothing. A folder below it that {@code enter} rejects is left out whole.
     */
    List<StoredFile> list(Location location, Predicate<Location> enter);

    /** Up to {@code length} bytes from {@code offset}. The caller closes the stream. */
    InputStream read(Location location, long offset, long length);

    /** Creates or replaces a file. It is durable on return, and no reader ever sees a part of it. */
    StoredFile write(Location location, InputStream content);

    /** Removes a file, or a folder with all in it. Nothing there is not an error. */
    void delete(Location location);
}
