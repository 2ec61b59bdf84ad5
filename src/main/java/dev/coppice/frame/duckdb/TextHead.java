package dev.coppice.frame.duckdb;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.error.Limit;
import dev.coppice.spec.CsvOptions;
import dev.coppice.storage.StoredFile;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Objects;
import java.util.zip.GZIPInputStream;

/**
 * The first lines of a text file.
 *
 * @param share about what part of the file they are; exactly 1 if they are all of it
 */
record TextHead(String name, boolean gzip, String encoding, String text, double share) {
    private static final int GZIP_BUFFER = 1 << 12;

    static TextHead read(InputStream raw, StoredFile file, FileKind kind, CsvOptions options, int maxBytes)
            throws IOException {
        String name = file.location().label();
        String encoding = Charset.forName(Objects.requireNonNullElse(options.encoding(), "UTF-8"))
                .name();
        byte[] bytes;
        double share;
        try (InputStream in = kind == FileKind.GZIP ? new Unzipping(raw) : raw) {
            bytes = in.readNBytes(maxBytes);
            long used = in instanceof Unzipping unzipping ? unzipping.zippedBytes() : bytes.length;
            share = (kind == FileKind.GZIP ? in.read() < 0 : used == file.bytes())
                    ? 1
                    : Math.min(0.999, (double) used / file.bytes());
        }
        if (kind == FileKind.GZIP) {
            Limit.DECOMPRESSED_SIZE.check((long) (bytes.length / share), name + ", unpacked as its start does,");
        }
        String text =
                TextSource.decode(new ByteArrayInputStream(bytes), encoding).readAllAsString();
        if (share < 1) {
            int end = Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1;
            if (end == 0) {
                throw invalid(
                        name, "its first " + bytes.length + " bytes hold no line break. Check that it is a table");
            }
            share *= (double) end / text.length();
            text = text.substring(0, end);
        }
        if (text.lines().limit(1).anyMatch(line -> line.indexOf('\0') >= 0)) {
            throw invalid(
                    name,
                    "it is neither Parquet nor " + encoding
                            + " text. If it is UTF-16, set csv.encoding to utf-16, or utf-16le");
        }
        int undecoded = text.indexOf(TextSource.UNDECODED);
        if (undecoded >= 0 && options.onBadRow() != CsvOptions.OnBadRow.SKIP) {
            long line = text.substring(0, undecoded + 1).lines().count();
            throw invalid(
                    name,
                    "line %d is not %s text. Set csv.encoding, for example to windows-1252".formatted(line, encoding));
        }
        return new TextHead(
                name, kind == FileKind.GZIP, encoding, text.startsWith("\uFEFF") ? text.substring(1) : text, share);
    }

    boolean isWhole() {
        return share == 1;
    }

    private static CoppiceException invalid(String name, String reason) {
        return new CoppiceException(ErrorCode.INVALID_DATA, "Cannot read %s: %s.".formatted(name, reason));
    }

    /** Counts the compressed bytes used, over all members of the file. */
    private static final class Unzipping extends InputStream {
        private final InputStream plain;
        private long zippedBytes;

        Unzipping(InputStream raw) throws IOException {
            this.plain = new GZIPInputStream(
                    new FilterInputStream(raw) {
                        @Override
                        public int read(byte[] buffer, int offset, int length) throws IOException {
                            int count = super.read(buffer, offset, length);
                            zippedBytes += Math.max(count, 0);
                            return count;
                        }
                    },
                    GZIP_BUFFER);
        }

        long zippedBytes() {
            return zippedBytes;
        }

        @Override
        public int read() throws IOException {
            return plain.read();
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            return plain.read(buffer, offset, length);
        }

        @Override
        public void close() throws IOException {
            plain.close();
        }
    }
}
