package dev.coppice.lib.frame.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.csv.RowDecoder;
import dev.coppice.lib.csv.RowLayout;
import dev.coppice.lib.csv.inference.ColumnNaming;
import dev.coppice.lib.csv.inference.DatePatterns;
import dev.coppice.lib.csv.inference.TextHead;
import dev.coppice.lib.csv.inference.TextSource;
import dev.coppice.lib.dataset.Compression;
import dev.coppice.lib.dataset.CsvOptions;
import dev.coppice.lib.dataset.DatasetRequest;
import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.testing.Fuzzing;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** Any text is refused or is registered as JSON Lines, and then each row that was counted is decoded or is a bad row. */
public final class JsonLinesFuzzer {
    private JsonLinesFuzzer() {}

    public static void fuzzerTestOneInput(byte[] text) {
        Fuzzing.accepts(() -> {
            TextHead head = new TextHead("the text", Compression.NONE, "UTF-8", text, text.length, 1);
            if (JsonSample.isJsonLines(head, CsvOptions.NONE)) {
                decode(head, register(head));
            }
        });
    }

    private static Snapshot register(TextHead head) {
        DatasetRequest request = new DatasetRequest(List.of(), null, null, null);
        ColumnNaming naming = new ColumnNaming(request);
        StoredFile file = new StoredFile(Location.stored("text"), head.length(), "");
        try {
            JsonSample sample =
                    new JsonSample(file, head, TextSource.of(head), CsvOptions.NONE, naming).read(Long.MAX_VALUE);
            List<FileFacts> facts = SharedKeys.facts(List.of(sample), request, naming);
            return new FileUnion(facts, FileFormat.JSONL, naming, new DatePatterns(null), new DeltaFiles(List.of()))
                    .unite(request);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void decode(TextHead head, Snapshot snapshot) {
        RowLayout own =
                RowLayout.of(snapshot.layouts().getFirst(), snapshot.files().getFirst(), snapshot.supported());
        RowLayout layout = new RowLayout(own.dialect().skippingBadRows(), own.names(), own.outputs(), own.keys());
        RowDecoder decoder = new RowDecoder(snapshot.supported());
        RowDecoder.Summary summary = decoder.decode(layout, head.rows(layout.dialect()), Long.MAX_VALUE);
        assertThat(decoder.toBatch().rows() + summary.badRows()).isEqualTo(snapshot.rows());
    }

    public static List<byte[]> seeds() {
        return Fuzzing.texts(
                "{`a`: 1, `b`: {`c`: `x\\u00e9`, `d`: [1, {}]}}\n\n{`a`: -2.5e3, `b`: null, `b.c`: true}\r\n",
                "{`t`: `2024-02-29T23:59:59Z`, `n`: NaN}\n{`t`: ``, `n`: 12345678901234567890}\n{`T`: 1,\n");
    }
}
