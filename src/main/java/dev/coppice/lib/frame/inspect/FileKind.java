package dev.coppice.lib.frame.inspect;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.coppice.lib.arrow.ArrowReader;
import dev.coppice.lib.csv.Unpacking;
import dev.coppice.lib.dataset.Compression;
import java.io.IOException;
import java.io.PushbackInputStream;
import java.util.Map;
import java.util.regex.Pattern;

/** What a file is, by its first bytes, since an upload has no telling name. */
enum FileKind {
    TEXT,
    GZIP,
    ZSTD,
    PARQUET,
    ARROW;

    static final int FIRST_BYTES = 32;
    private static final Map<String, Pattern> REFUSED = Map.of(
            "a zip archive or an Excel workbook", Pattern.compile("PK\\x03\\x04"),
            "an old Excel workbook", Pattern.compile("\\xd0\\xcf\\x11\\xe0"),
            "compressed with bzip2 or xz", Pattern.compile("BZh\\d1AY&SY|\\xfd7zXZ"),
            "encrypted Parquet", Pattern.compile("PARE[\\x00-\\x08\\x0e-\\x1f]"),
            "an Avro file", Pattern.compile("Obj\\x01"),
            "version 1 of Feather", Pattern.compile("FEA1[\\s\\S]*[\\x00-\\x08]"),
            "JSON with its rows in an array", Pattern.compile("\\s*\\[\\s*\\{\\s*\""),
            "XML or a web page", Pattern.compile("(?i)\\s*<(\\?xml|!doctype|html)"));

    /** Leaves the stream where it was. */
    static FileKind of(String name, PushbackInputStream in) throws IOException {
        byte[] first = in.readNBytes(FIRST_BYTES);
        in.unread(first);
        String start = new String(first, ISO_8859_1);
        REFUSED.forEach((kind, mark) -> {
            if (mark.matcher(start).lookingAt()) {
                throw invalidData(
                        "Cannot read %s: it is %s. Save the table as Parquet or Arrow, or as CSV or JSON Lines, plain or compressed with gzip or zstd."
                                .formatted(name, kind));
            }
        });
        if (ArrowReader.isArrow(first)) {
            return ARROW;
        }
        // A header may start with PAR1 too, but Parquet goes on with binary data.
        if (start.startsWith("PAR1") && start.chars().anyMatch(c -> c < ' ' && !Character.isWhitespace(c))) {
            return PARQUET;
        }
        return switch (Unpacking.of(first)) {
            case NONE -> TEXT;
            case GZIP -> GZIP;
            case ZSTD -> ZSTD;
        };
    }

    Compression compression() {
        return switch (this) {
            case GZIP -> Compression.GZIP;
            case ZSTD -> Compression.ZSTD;
            case TEXT, PARQUET, ARROW -> Compression.NONE;
        };
    }
}
