package dev.coppice.lib.frame.delta;

import static dev.coppice.lib.error.CoppiceException.invalidData;

import dev.coppice.lib.dataset.DeletionVector;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StoredFile;
import io.delta.kernel.defaults.engine.DefaultFileSystemClient;
import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.internal.deletionvectors.DeletionVectorStoredBitmap;
import io.delta.kernel.internal.deletionvectors.RoaringBitmapArray;
import java.io.IOException;
import java.util.Optional;
import java.util.stream.LongStream;

/** The rows of one split that its file's deletion vector deletes. Thread-safe. */
public final class DeletedRows {
    private final Split split;
    private final long[] words;

    private DeletedRows(Split split, RoaringBitmapArray bitmap) {
        this.split = split;
        words = new long[Math.toIntExact(Math.ceilDiv(split.rows(), Long.SIZE))];
        for (long row = 0; row < split.rows(); row++) {
            if (bitmap.contains(split.firstRow() + row)) {
                words[(int) (row >> 6)] |= 1L << row;
            }
        }
    }

    public static DeletedRows of(Storage storage, DeletionVector vector, StoredFile file, Split split) {
        return new DeletedRows(split, load(storage, vector, file));
    }

    /** Fails unless the vector can be read, and deletes as many of the file's rows as the log says. */
    public static void check(Storage storage, DeletionVector vector, StoredFile file, long rows) {
        long found = of(storage, vector, file, new Split(0, 0, 0, 0, rows)).count();
        if (found != vector.rows()) {
            throw invalidData("Cannot read %s: its deletion vector holds %d of its rows, but the Delta log says %d."
                    .formatted(file.location(), found, vector.rows()));
        }
    }

    /** {@code row} is a number in the file. One outside the split is not deleted. */
    public boolean contains(long row) {
        long own = row - split.firstRow();
        return own >= 0 && own < split.rows() && (words[(int) (own >> 6)] >>> own & 1) != 0;
    }

    public long count() {
        return LongStream.of(words).map(Long::bitCount).sum();
    }

    private static RoaringBitmapArray load(Storage storage, DeletionVector vector, StoredFile file) {
        String path = vector.path();
        if (path != null && storage.find(vector.table().child(path)).isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.FILE_NOT_FOUND,
                    "Cannot read %s: its deletion vector %s is not there, as after a VACUUM. Register a newer version of the table."
                            .formatted(file.location(), path));
        }
        try {
            DeletionVectorDescriptor descriptor = new DeletionVectorDescriptor(
                    path == null ? DeletionVectorDescriptor.INLINE_DV_MARKER : DeletionVectorDescriptor.PATH_DV_MARKER,
                    path == null
                            ? vector.inline()
                            : StorageFileIo.ROOT + "/" + Location.stored(path).uri(),
                    path == null ? Optional.empty() : Optional.of(vector.offset()),
                    vector.bytes(),
                    vector.rows());
            return new DeletionVectorStoredBitmap(descriptor, Optional.of(StorageFileIo.ROOT))
                    .load(new DefaultFileSystemClient(new StorageFileIo(storage, vector.table())));
        } catch (CoppiceException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            throw new CoppiceException(
                    ErrorCode.INVALID_DATA,
                    "Cannot read %s: its deletion vector is damaged (%s). Copy the table again."
                            .formatted(file.location(), e.getMessage()),
                    e);
        }
    }
}
