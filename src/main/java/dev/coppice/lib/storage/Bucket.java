package dev.coppice.lib.storage;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A bucket or container, through its vendor's SDK. A call is one attempt that may be repeated, and fails with a
 * {@link CloudException}. A key is a plain path with no slash in front.
 */
public interface Bucket {
    /** A file or, where the account has real folders or keeps markers for them, a folder. */
    record Entry(String key, long bytes, String version, boolean folder) {}

    /** {@code folders} are the keys of those that were not entered, each with a slash at its end. */
    record Page(
            List<Entry> entries,
            List<String> folders,
            @Nullable String next) {}

    enum Depth {
        ONE_LEVEL,
        ALL_LEVELS
    }

    /** A large file on its way. Nothing of it is visible before it is committed. */
    interface Upload {
        /** Blocks are numbered from 0, and come in order. */
        void put(int number, byte[] block);

        Entry commit(int blocks);

        /** The size of the block of that number, unless it is the last. */
        default int blockBytes(int number) {
            return CloudStore.BLOCK_BYTES;
        }

        /** Gives up the blocks, where the store would not drop them by itself. */
        default void abort() {}
    }

    Entry find(String key);

    /** The keys that start with {@code prefix}, from where an earlier page's {@code next} left off. */
    Page list(String prefix, Depth depth, @Nullable String from);

    /** Exactly these bytes, of this version. */
    byte[] read(String key, String version, long offset, int length);

    Entry put(String key, byte[] content);

    Upload upload(String key);

    /** A folder goes with the folders in it. */
    void delete(Entry entry);
}
