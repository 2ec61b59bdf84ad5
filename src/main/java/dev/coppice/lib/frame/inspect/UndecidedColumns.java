package dev.coppice.lib.frame.inspect;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.csv.inference.ColumnNaming;
import dev.coppice.lib.csv.inference.DatePatterns;
import dev.coppice.lib.csv.inference.ExtendedSample;
import dev.coppice.lib.csv.inference.InferredColumn;
import dev.coppice.lib.dataset.CsvOptions;
import dev.coppice.lib.dataset.Dialect;
import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.frame.text.StoredText;
import dev.coppice.lib.frame.text.TextStreams;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.table.Schema;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Looks further into text files for what their heads left open: the order of day and month, and the type of an empty column. */
final class UndecidedColumns {
    /** The most text that one registration reads on through, over all its files. */
    private static final long MAX_BYTES = 1L << 30;

    private final List<FileFacts> files;
    private final DatePatterns dates;
    private final ColumnNaming naming;

    /** By column: the date patterns that fit all its values so far. */
    private final Map<String, Long> patterns = new HashMap<>();

    private final Set<String> withValues = new HashSet<>();

    UndecidedColumns(List<FileFacts> files, ColumnNaming naming, DatePatterns dates) {
        this.files = new ArrayList<>(files);
        this.naming = naming;
        this.dates = dates;
        files.forEach(file -> file.fields().forEach(this::note));
    }

    private void note(InferredColumn field) {
        if (field.type() != null) {
            withValues.add(Schema.key(field.column()));
        }
        if (field.datePatterns() != 0) {
            patterns.merge(Schema.key(field.column()), field.datePatterns(), (a, b) -> a & b);
        }
    }

    private boolean isOpen(InferredColumn field) {
        return isEmpty(field) || dates.isAmbiguous(patterns.getOrDefault(Schema.key(field.column()), 0L));
    }

    private boolean isEmpty(InferredColumn field) {
        return !withValues.contains(Schema.key(field.column()));
    }

    /** The files, with what reading on has shown. A column that is still empty when the budget is spent is in doubt. */
    List<FileFacts> settle(Storage storage, CsvOptions options) {
        long left = MAX_BYTES;
        List<FileFacts> unread = new ArrayList<>();
        for (int place = 0; place < files.size(); place++) {
            FileFacts file = files.get(place);
            Dialect dialect = file.dialect();
            if (dialect == null || file.rowsExact() || file.fields().stream().noneMatch(this::isOpen)) {
                continue;
            }
            // JSON Lines has been read as far as it will be.
            if (left <= 0 || file.format() == FileFormat.JSONL) {
                unread.add(file);
                continue;
            }
            long tableBytes = requireNonNullElse(file.tableBytes(), Long.MAX_VALUE);
            try (InputStream text =
                    new StoredText(storage, file.file(), dialect.compression(), dialect.encoding()).open()) {
                ExtendedSample.Result found = new ExtendedSample(file.name(), dialect, options, dates)
                        .read(text, Math.min(left, tableBytes), file.fields(), this::isOpen, naming);
                file.warnings().addAll(found.warnings());
                files.set(place, file.withFields(found.columns()));
                found.columns().forEach(this::note);
                if (!found.whole() && left < tableBytes) {
                    unread.add(file);
                }
                left -= found.bytesRead();
            } catch (IOException e) {
                throw TextStreams.failure(file.name(), dialect.compression(), e);
            }
        }
        unread.forEach(file -> file.fields().stream()
                .filter(this::isEmpty)
                .forEach(field -> file.warnings()
                        .addDoubt(
                                "unseen " + Schema.key(field.column()),
                                field.column(),
                                "Column '%s' has no value in the first %d MiB of text. Set its type with types."
                                        .formatted(field.column(), MAX_BYTES >> 20))));
        return files;
    }
}
