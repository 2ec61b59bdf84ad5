package dev.coppice.lib.arrow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.text.TextFormat;
import dev.coppice.testing.Fuzzing;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/** Any bytes are refused or read. What is read converts to each type or is refused, and can be written and read again. */
public final class ArrowFuzzer {
    private ArrowFuzzer() {}

    public static void fuzzerTestOneInput(byte[] bytes) {
        Fuzzing.accepts(() -> ArrowTables.read(bytes, limit(1 << 20)).forEach((name, column) -> {
            for (ColumnType type : ColumnType.values()) {
                Fuzzing.accepts(() -> column.as(new Column(name, type), TextFormat.plain(type)));
            }
            ArrowColumn again =
                    ArrowTables.read(ArrowTables.write(Map.of("a", column))).get("a");
            assertThat(ArrowTables.texts(again)).isEqualTo(ArrowTables.texts(column));
        }));
    }

    static LongConsumer limit(long bytes) {
        AtomicLong total = new AtomicLong();
        return more -> {
            if (total.addAndGet(more) > bytes) {
                throw new CoppiceException(ErrorCode.TOO_LARGE, "over the limit");
            }
        };
    }

    public static List<byte[]> seeds() throws IOException {
        return Fuzzing.files(Path.of("src/test/resources/arrow"), ".*");
    }
}
