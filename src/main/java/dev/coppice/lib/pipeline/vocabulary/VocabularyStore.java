package dev.coppice.lib.pipeline.vocabulary;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.pipeline.steps.Statistic;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Vocabularies and the columns of keyed tables by name, as they are read from and written to archives: zip files with an entry for each. Their memory
 * goes when the store is no longer reachable. Thread-safe.
 */
public final class VocabularyStore {
    private static final String FOLDER = "vocabularies/";
    private static final int SMALL_BYTES = 1 << 20;
    private static final int MAX_MEMORY_BYTES = 2000 << 20;

    private final @Nullable Path scratch;
    private final Map<String, MemorySegment> stored = new ConcurrentHashMap<>();
    private final Map<Statistic.Codes, Vocabulary> checked = new ConcurrentHashMap<>();

    private final Map<TableColumn.Id, TableColumn> columns = new ConcurrentHashMap<>();

    private VocabularyStore(@Nullable Path scratch) {
        this.scratch = scratch;
    }

    /** A store for predictions, which must never wait for a disk. */
    public static VocabularyStore inMemory() {
        return new VocabularyStore(null);
    }

    /**
     * A store for jobs. A large vocabulary is a mapped file in the folder, which the system pages out when memory is
     * short.
     */
    public static VocabularyStore spillingTo(Path scratch) {
        return new VocabularyStore(scratch);
    }

    /** The names of the vocabularies and columns that some steps are shipped with. */
    public static List<String> usedBy(List<Step> steps) {
        return steps.stream()
                .flatMap(step ->
                        step instanceof Step.Fitted fitted ? fitted.columns().values().stream() : Stream.empty())
                .flatMap(Statistic::entries)
                .distinct()
                .toList();
    }

    public static ZipEntry entry(Statistic.Codes codes) {
        return entry(codes.vocabulary());
    }

    public static ZipEntry entry(String name) {
        return new ZipEntry(FOLDER + name);
    }

    public static boolean isVocabulary(ZipEntry entry) {
        return entry.getName().startsWith(FOLDER);
    }

    /** Reads the vocabularies of an archive whose names are wanted. */
    public VocabularyStore load(Storage storage, Location archive, Predicate<String> wanted) {
        try (ZipInputStream zip = new ZipInputStream(new BufferedInputStream(storage.open(archive), SMALL_BYTES))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                if (isVocabulary(entry) && wanted.test(entry.getName().substring(FOLDER.length()))) {
                    read(entry, zip);
                }
            }
            return this;
        } catch (IOException e) {
            throw new CoppiceException(
                    ErrorCode.STORAGE_FAILED, "Cannot read the vocabularies in %s: %s.".formatted(archive, e), e);
        }
    }

    public void read(ZipEntry entry, InputStream content) throws IOException {
        long room = scratch == null ? MAX_MEMORY_BYTES - storedBytes() : SMALL_BYTES;
        byte[] head = content.readNBytes((int) room + 1);
        MemorySegment bytes;
        if (head.length <= room) {
            bytes = Arena.ofAuto().allocateFrom(ValueLayout.JAVA_BYTE, head);
        } else if (scratch == null) {
            throw new CoppiceException(
                    ErrorCode.TOO_LARGE,
                    "Cannot load vocabularies and tables of more than %d MiB. Lower categorify's maxSize, raise its minCount, or look fewer columns up."
                            .formatted(MAX_MEMORY_BYTES >> 20));
        } else {
            try (FileChannel file = temporary(scratch)) {
                OutputStream out = new BufferedOutputStream(Channels.newOutputStream(file), SMALL_BYTES);
                out.write(head);
                content.transferTo(out);
                out.flush();
                bytes = file.map(FileChannel.MapMode.READ_ONLY, 0, file.size(), Arena.ofAuto());
            }
        }
        stored.put(entry.getName().substring(FOLDER.length()), bytes);
    }

    /** Adds the vocabularies of some steps to an archive. */
    public void write(List<Step> steps, ZipOutputStream zip) throws IOException {
        for (String name : usedBy(steps)) {
            zip.putNextEntry(entry(name));
            MemorySegment bytes = bytes(name);
            for (long at = 0; at < bytes.byteSize(); at += SMALL_BYTES) {
                zip.write(bytes.asSlice(at, Math.min(SMALL_BYTES, bytes.byteSize() - at))
                        .toArray(ValueLayout.JAVA_BYTE));
            }
        }
    }

    /** A vocabulary that can be listed, but not yet searched. */
    public Vocabulary get(Statistic.Codes codes) {
        return checked.computeIfAbsent(codes, _ -> new Vocabulary(codes, bytes(codes.vocabulary())));
    }

    public Vocabulary indexed(Statistic.Codes codes) {
        Vocabulary vocabulary = get(codes);
        vocabulary.index(this::allocate);
        return vocabulary;
    }

    public TableColumn column(TableColumn.Id id) {
        return columns.computeIfAbsent(id, _ -> new TableColumn(id, bytes(id.name())));
    }

    public Timeline timeline(Timeline.Id id) {
        Timeline timeline = new Timeline(column(id.starts()), column(id.times()));
        if (!timeline.isSound()) {
            throw damaged(id.starts().name());
        }
        return timeline;
    }

    /** The memory of the vocabularies and tables, and of the indexes of those in use. */
    public long bytes() {
        return storedBytes()
                + checked.values().stream().mapToLong(Vocabulary::indexBytes).sum();
    }

    private long storedBytes() {
        return stored.values().stream().mapToLong(MemorySegment::byteSize).sum();
    }

    private MemorySegment bytes(String name) {
        MemorySegment bytes = stored.get(name);
        if (bytes == null) {
            throw damaged(name);
        }
        return bytes;
    }

    private MemorySegment allocate(long bytes) {
        if (scratch == null || bytes <= SMALL_BYTES) {
            return Arena.ofAuto().allocate(bytes, Long.BYTES);
        }
        try (FileChannel file = temporary(scratch)) {
            // Written, since a page that a full disk cannot give to a sparse file would be a fault and not an
            // exception.
            ByteBuffer zeros = ByteBuffer.allocate(SMALL_BYTES);
            while (file.size() < bytes) {
                file.write(zeros.clear());
            }
            return file.map(FileChannel.MapMode.READ_WRITE, 0, bytes, Arena.ofAuto());
        } catch (IOException e) {
            throw new CoppiceException(
                    ErrorCode.STORAGE_FAILED, "Cannot index a vocabulary in %s: %s.".formatted(scratch, e), e);
        }
    }

    private static FileChannel temporary(Path folder) throws IOException {
        Path path = Files.createDirectories(folder).resolve("vocabulary-" + UUID.randomUUID());
        return FileChannel.open(path, CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE);
    }

    static CoppiceException damaged(String name) {
        return new CoppiceException(
                ErrorCode.INVALID_MODEL,
                "Cannot read the vocabulary '%s': it is absent or damaged. Export the model again.".formatted(name));
    }
}
