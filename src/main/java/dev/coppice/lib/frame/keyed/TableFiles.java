package dev.coppice.lib.frame.keyed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Limit;
import dev.coppice.lib.frame.ScratchFiles;
import dev.coppice.lib.pipeline.keyed.KeyedFit;
import dev.coppice.lib.pipeline.steps.Statistic;
import dev.coppice.lib.pipeline.steps.StepCompiler;
import dev.coppice.lib.pipeline.vocabulary.TableColumn;
import dev.coppice.lib.pipeline.vocabulary.Vocabulary;
import dev.coppice.lib.pipeline.vocabulary.VocabularyStore;
import dev.coppice.lib.pipeline.vocabulary.ZipFiles;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.table.ColumnType;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.zip.Deflater;
import org.jspecify.annotations.Nullable;

/** The vocabularies and the columns of one table, as local files, within {@link Limit#KEYED_TABLE_SIZE}. */
final class TableFiles implements AutoCloseable {
    private static final int BUFFER_BYTES = 1 << 14;

    /** The limit is for what is shipped. The values of the folds take a few times as much, in mapped files. */
    enum Kind {
        VOCABULARY,
        COLUMN,
        OUT_OF_FOLD
    }

    private final String name = UUID.randomUUID().toString();
    private final KeyedFit fit;
    private final ScratchFiles scratch;
    private final List<File> files = new ArrayList<>();
    private final long limit = Limit.KEYED_TABLE_SIZE.intValue();
    private long bytes;

    TableFiles(KeyedFit fit, ScratchFiles scratch) {
        this.fit = fit;
        this.scratch = scratch;
    }

    String name() {
        return name;
    }

    File open(Kind kind, ColumnType type) {
        File file = new File(kind, type);
        files.add(file);
        return file;
    }

    /** Closes a file of keys, and opens it for searching. */
    Vocabulary search(File keys) {
        Statistic.Codes codes = keys.codes();
        VocabularyStore store = VocabularyStore.spillingTo(scratch.folder());
        try (InputStream content = Files.newInputStream(keys.path)) {
            store.read(VocabularyStore.entry(codes), content);
            return store.indexed(codes);
        } catch (IOException e) {
            throw scratch.failure(e);
        }
    }

    /** Writes the files, all of which have been named, as one archive. */
    Location store(Storage storage, Location folder) {
        Location archive = folder.child(name + ".zip");
        ZipFiles.write(storage, archive, zip -> {
            // It is read again at once.
            zip.setLevel(Deflater.NO_COMPRESSION);
            for (File file : files) {
                zip.putNextEntry(VocabularyStore.entry(requireNonNull(file.entry)));
                Files.copy(file.path, zip);
            }
        });
        return archive;
    }

    @Override
    public void close() {
        try {
            for (File file : files) {
                file.out.close();
                scratch.delete(file.path);
            }
        } catch (IOException e) {
            throw scratch.failure(e);
        }
    }

    private String subject() {
        return "The table of '%s' in %s".formatted(fit.name(), StepCompiler.place(fit.how(), fit.step()));
    }

    /** Values in the stored form of a {@link Vocabulary} or a {@link TableColumn}. Only offsets and the mask are held in memory. */
    final class File {
        private final Kind kind;
        private final ColumnType type;
        private final Path path = scratch.fresh();
        private final FileChannel out;
        private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        private final IntStream.Builder offsets = IntStream.builder().add(0);
        private final BitSet present = new BitSet();
        private int rows;
        private int textBytes;
        private @Nullable String entry;

        private File(Kind kind, ColumnType type) {
            this.kind = kind;
            this.type = type;
            try {
                out = FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
            } catch (IOException e) {
                throw scratch.failure(e);
            }
        }

        int rows() {
            return rows;
        }

        /** Takes a value in the form of a literal. NaN is missing too. */
        void add(@Nullable Object value) {
            if (kind == Kind.VOCABULARY && rows == Vocabulary.MAX_SIZE) {
                throw new CoppiceException(
                        ErrorCode.TOO_LARGE,
                        "%s has more than the %d keys that a step can keep.".formatted(subject(), Vocabulary.MAX_SIZE));
            }
            boolean missing = value == null || (value instanceof Double number && number.isNaN());
            present.set(rows++, !missing);
            if (type == ColumnType.STRING) {
                byte[] text = value == null ? new byte[0] : ((String) value).getBytes(UTF_8);
                count(text.length + (long) Integer.BYTES);
                put(text);
                textBytes += text.length;
                offsets.add(textBytes);
            } else {
                count(Long.BYTES);
                room(Long.BYTES)
                        .putLong(
                                switch (missing ? null : value) {
                                    case null -> 0;
                                    case Double number -> Double.doubleToRawLongBits(number);
                                    default -> (Long) requireNonNull(value);
                                });
            }
        }

        private void count(long more) {
            bytes += kind == Kind.OUT_OF_FOLD ? 0 : more;
            if (bytes > limit) {
                throw Limit.KEYED_TABLE_SIZE.exceeded(subject());
            }
        }

        /** Ends a vocabulary. */
        Statistic.Codes codes() {
            if (entry == null) {
                finish(name + "-keys-" + files.indexOf(this));
            }
            return new Statistic.Codes(requireNonNull(entry), type, rows);
        }

        /** Ends a column. */
        void finish(TableColumn.Id id) {
            if (id.rows() != rows) {
                throw new IllegalStateException(rows + " rows were written for " + id);
            }
            finish(id.name());
        }

        private void finish(String entryName) {
            entry = entryName;
            if (type == ColumnType.STRING) {
                offsets.build().forEach(offset -> room(Integer.BYTES).putInt(offset));
            }
            if (kind != Kind.VOCABULARY) {
                put(Arrays.copyOf(present.toByteArray(), Math.ceilDiv(rows, Byte.SIZE)));
            }
            var _ = room(BUFFER_BYTES);
        }

        private void put(byte[] content) {
            for (int at = 0; at < content.length; at += BUFFER_BYTES) {
                int length = Math.min(BUFFER_BYTES, content.length - at);
                room(length).put(content, at, length);
            }
        }

        /** The buffer, written out first if it has no room for so many bytes. */
        private ByteBuffer room(int wanted) {
            if (buffer.remaining() < wanted) {
                buffer.flip();
                try {
                    while (buffer.hasRemaining()) {
                        out.write(buffer);
                    }
                } catch (IOException e) {
                    throw scratch.failure(e);
                }
                buffer.clear();
            }
            return buffer;
        }
    }
}
