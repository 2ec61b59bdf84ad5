package dev.coppice.lib.frame.delta;

import dev.coppice.lib.json.Json;
import io.delta.kernel.internal.deletionvectors.Base85Codec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.UUID;
import java.util.zip.CRC32;
import org.roaringbitmap.RoaringBitmap;

/** Writes the log and the deletion vectors of a Delta table, as the protocol describes them. Backticks are JSON's quotes. */
public final class TestLog {
    private static final int BITMAP_MAGIC = 1681511377;

    private final Path table;
    private int version;

    public TestLog(Path table) {
        this.table = table;
    }

    public void commit(String... actions) throws IOException {
        Files.createDirectories(table.resolve("_delta_log"));
        Files.writeString(
                table.resolve("_delta_log/%020d.json".formatted(version++)),
                String.join("\n", actions).replace('`', '"'));
    }

    public static String protocol(String... features) {
        String list = Json.write(List.of(features));
        return "{`protocol`: {`minReaderVersion`: 3, `minWriterVersion`: 7, `readerFeatures`: %1$s, `writerFeatures`: %1$s}}"
                .formatted(list);
    }

    public static String metadata(String mapping, List<String> partitions, String... fields) {
        return "{`metaData`: {`id`: `t`, `format`: {`provider`: `parquet`, `options`: {}}, `schemaString`: %s, `partitionColumns`: %s, `configuration`: {`delta.columnMapping.mode`: `%s`}}}"
                .formatted(Json.write(struct(fields).replace('`', '"')), Json.write(partitions), mapping);
    }

    public static String struct(String... fields) {
        return "{`type`: `struct`, `fields`: [" + String.join(", ", fields) + "]}";
    }

    public static String field(String name, String type) {
        return field(name, type, "");
    }

    /** Its physical name is {@code col-ID}. */
    public static String field(String name, String type, int id) {
        return field(
                name,
                type,
                "`delta.columnMapping.id`: %1$d, `delta.columnMapping.physicalName`: `col-%1$d`".formatted(id));
    }

    private static String field(String name, String type, String metadata) {
        return "{`name`: `%s`, `type`: %s, `nullable`: true, `metadata`: {%s}}"
                .formatted(name, type.startsWith("{") ? type : "`" + type + "`", metadata);
    }

    /** {@code vector} is empty, or what {@link #inline} or {@link #onFile} gave. */
    public static String add(String path, String partition, String vector) {
        return "{`add`: {`path`: `%s`, `partitionValues`: {%s}, `size`: 1, `modificationTime`: 1, `dataChange`: true%s}}"
                .formatted(path, partition, vector);
    }

    public static String remove(String path, String vector) {
        return "{`remove`: {`path`: `%s`, `dataChange`: true%s}}".formatted(path, vector);
    }

    public static String inline(int... rows) {
        byte[] bitmap = bitmap(rows);
        return ", `deletionVector`: {`storageType`: `i`, `pathOrInlineDv`: `%s`, `sizeInBytes`: %d, `cardinality`: %d}"
                .formatted(Base85Codec.encodeBytes(bitmap), bitmap.length, rows.length);
    }

    /** Appends to the table's one file of vectors. */
    public String onFile(int... rows) throws IOException {
        if (!Files.exists(vectorFile())) {
            Files.createDirectories(vectorFile().getParent());
            Files.write(vectorFile(), new byte[] {1});
        }
        long offset = Files.size(vectorFile());
        byte[] bitmap = bitmap(rows);
        CRC32 checksum = new CRC32();
        checksum.update(bitmap);
        Files.write(
                vectorFile(),
                ByteBuffer.allocate(bitmap.length + 8)
                        .putInt(bitmap.length)
                        .put(bitmap)
                        .putInt((int) checksum.getValue())
                        .array(),
                StandardOpenOption.APPEND);
        return ", `deletionVector`: {`storageType`: `u`, `pathOrInlineDv`: `ab%s`, `offset`: %d, `sizeInBytes`: %d, `cardinality`: %d}"
                .formatted(Base85Codec.encodeUUID(new UUID(1, 2)), offset, bitmap.length, rows.length);
    }

    Path vectorFile() {
        return table.resolve("ab/deletion_vector_" + new UUID(1, 2) + ".bin");
    }

    private static byte[] bitmap(int... rows) {
        RoaringBitmap bitmap = RoaringBitmap.bitmapOf(rows);
        bitmap.runOptimize();
        ByteBuffer bytes =
                ByteBuffer.allocate(16 + bitmap.serializedSizeInBytes()).order(ByteOrder.LITTLE_ENDIAN);
        bitmap.serialize(bytes.putInt(BITMAP_MAGIC).putLong(1).putInt(0));
        return bytes.array();
    }
}
