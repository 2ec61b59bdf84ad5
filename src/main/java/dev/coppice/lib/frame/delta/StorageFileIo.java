package dev.coppice.lib.frame.delta;

import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StoredFile;
import io.delta.kernel.defaults.engine.fileio.FileIO;
import io.delta.kernel.defaults.engine.fileio.InputFile;
import io.delta.kernel.defaults.engine.fileio.OutputFile;
import io.delta.kernel.defaults.engine.fileio.SeekableInputStream;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Comparator;
import java.util.Optional;

/** Lets Delta Kernel read one table's folder through {@link Storage}, and nothing else. */
final class StorageFileIo implements FileIO {
    /** What the kernel is told that the table's path is. */
    static final String ROOT = "coppice:/table";

    private final Storage storage;
    private final Location table;

    StorageFileIo(Storage storage, Location table) {
        this.storage = storage;
        this.table = table;
    }

    @Override
    public CloseableIterator<FileStatus> listFrom(String path) throws IOException {
        String folder = path.substring(0, path.lastIndexOf('/'));
        Location location = locate(folder);
        return Utils.toCloseableIterator(storage.list(location).stream()
                .filter(file -> !file.location().below(location).contains("/"))
                .map(file -> status(folder + "/" + file.location().name(), file))
                .filter(file -> file.getPath().compareTo(path) >= 0)
                .sorted(Comparator.comparing(FileStatus::getPath))
                .iterator());
    }

    @Override
    public FileStatus getFileStatus(String path) throws IOException {
        return status(path, find(path));
    }

    /** The kernel is never asked for a version by its time; see {@link CommitTimes}. */
    private static FileStatus status(String path, StoredFile file) {
        return FileStatus.of(path, file.bytes(), 0);
    }

    @Override
    public InputFile newInputFile(String path, long bytes) {
        return new InputFile() {
            @Override
            public long length() throws IOException {
                return find(path).bytes();
            }

            @Override
            public String path() {
                return path;
            }

            @Override
            public SeekableInputStream newStream() throws IOException {
                return new SeekableFile(storage, find(path));
            }
        };
    }

    private StoredFile find(String path) throws FileNotFoundException {
        return storage.find(locate(path)).orElseThrow(() -> new FileNotFoundException(path));
    }

    private Location locate(String path) throws FileNotFoundException {
        if (!path.startsWith(ROOT + "/")) {
            throw new FileNotFoundException(path + " lies outside the table");
        }
        return table.child(path.substring(ROOT.length() + 1));
    }

    @Override
    public String resolvePath(String path) {
        return path;
    }

    @Override
    public Optional<String> getConf(String key) {
        return Optional.empty();
    }

    @Override
    public boolean mkdirs(String path) {
        throw readOnly();
    }

    @Override
    public OutputFile newOutputFile(String path) {
        throw readOnly();
    }

    @Override
    public boolean delete(String path) {
        throw readOnly();
    }

    @Override
    public void copyFileAtomically(String from, String to, boolean overwrite) {
        throw readOnly();
    }

    private static UnsupportedOperationException readOnly() {
        return new UnsupportedOperationException("Delta tables are only read");
    }
}
