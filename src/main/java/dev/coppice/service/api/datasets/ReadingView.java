package dev.coppice.service.api.datasets;

import static dev.coppice.lib.table.Schema.key;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.dataset.Dialect;
import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.dataset.ReadOptions;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.table.ColumnType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/**
 * How a dataset's files are read, or would be.
 *
 * @param options those that were given; absent if the dataset has no record of them
 * @param dialect what the options and sniffing settled for the first file, if it is CSV
 * @param rows the first 20, in a preview
 * @param rowsProblem why a preview has no rows
 */
public record ReadingView(
        @Nullable ReadOptions options,
        @Nullable FoundDialect dialect,
        List<ReadColumn> columns,
        List<String> warnings,

        @Schema(type = SchemaType.ARRAY, implementation = Object.class) @Nullable
        JsonNode rows,

        @Nullable String rowsProblem) {
    /** The marks of a CSV file. An empty one means that there is none. */
    public record FoundDialect(String delimiter, String quote, boolean header, int skipLines, String encoding) {}

    /**
     * One column.
     *
     * @param source its name before {@code rename}
     * @param doubt why no job can use it, and the option that settles that
     */
    public record ReadColumn(
            String name,
            ColumnType type,
            String source,
            @Nullable String doubt) {}

    static ReadingView of(@Nullable ReadOptions options, Snapshot snapshot) {
        Map<String, String> sources = new HashMap<>();
        snapshot.rename().forEach((from, to) -> sources.putIfAbsent(key(to), from));
        List<ReadColumn> columns = snapshot.schema().columns().stream()
                .map(column -> new ReadColumn(
                        column.name(),
                        column.type(),
                        sources.getOrDefault(key(column.name()), column.name()),
                        snapshot.doubts().get(column.name())))
                .toList();
        Dialect text = snapshot.format() == FileFormat.CSV
                ? snapshot.layouts().getFirst().dialect()
                : null;
        FoundDialect dialect = text == null
                ? null
                : new FoundDialect(text.delimiter(), text.quote(), text.header(), text.skipLines(), text.encoding());
        return new ReadingView(options, dialect, columns, snapshot.warnings(), null, null);
    }

    ReadingView withRows(@Nullable JsonNode first, @Nullable String problem) {
        return new ReadingView(options, dialect, columns, warnings, first, problem);
    }
}
