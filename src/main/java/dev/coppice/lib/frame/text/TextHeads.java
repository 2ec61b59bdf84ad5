package dev.coppice.lib.frame.text;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.coppice.lib.csv.RecordScanner;
import dev.coppice.lib.csv.Utf8Stream;
import dev.coppice.lib.csv.inference.TextHead;
import dev.coppice.lib.dataset.Compression;
import dev.coppice.lib.dataset.CsvOptions;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.Limit;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.lib.text.Bytes;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Objects;

/** Reads the first lines of text files, for registration. */
public final class TextHeads {
    /** Small, so that the bytes which were read tell the compression ratio. */
    private static final int PACKED_BYTES_AT_ONCE = 1 << 12;

    private static final int MIN_LINES = 100;

    private TextHeads() {}

    /** Reads {@code wantedBytes} of text from {@code raw}, or more if those are few lines, and closes it. */
    public static TextHead read(
            InputStream raw, StoredFile file, Compression compression, CsvOptions options, int wantedBytes) {
        String name = file.location().label();
        String encoding = Charset.forName(Objects.requireNonNullElse(options.encoding(), "UTF-8"))
                .name();
        Counted packed = new Counted(raw);
        boolean plain = compression == Compression.NONE;
        try (InputStream in = TextStreams.unpack(plain ? raw : packed, compression, PACKED_BYTES_AT_ONCE)) {
            byte[] bytes = firstBytes(in, plain ? (int) Math.min(wantedBytes, file.bytes() + 1) : wantedBytes);
            int length = bytes.length;
            long used = plain ? length : packed.count;
            double share =
                    (plain ? used == file.bytes() : in.read() < 0) ? 1 : Math.min(0.999, (double) used / file.bytes());
            if (!plain) {
                Limit.DECOMPRESSED_SIZE.check((long) (length / share), name + ", unpacked as its start does,");
            }
            if (!encoding.equals("UTF-8")) {
                bytes = Utf8Stream.of(new ByteArrayInputStream(bytes, 0, length), encoding)
                        .readAllBytes();
                length = bytes.length;
            }
            return checked(wholeLines(new TextHead(name, compression, encoding, bytes, length, share)), options);
        } catch (IOException e) {
            throw TextStreams.failure(name, compression, e);
        }
    }

    private static byte[] firstBytes(InputStream in, int wantedBytes) throws IOException {
        byte[] bytes = new byte[wantedBytes];
        int length = in.readNBytes(bytes, 0, bytes.length);
        while (length == bytes.length && length < TextHead.MAX_BYTES && hasFewLines(bytes)) {
            bytes = Arrays.copyOf(bytes, Math.min(TextHead.MAX_BYTES, 2 * length));
            length += in.readNBytes(bytes, length, bytes.length - length);
        }
        return length == bytes.length ? bytes : Arrays.copyOf(bytes, length);
    }

    /** A CRLF counts twice, which is close enough. */
    private static boolean hasFewLines(byte[] text) {
        int at = -1;
        for (int lines = 0; lines < MIN_LINES && at < text.length; lines++) {
            at = Bytes.indexOf(text, at + 1, text.length, (byte) '\n', (byte) '\r');
        }
        return at == text.length;
    }

    private static TextHead wholeLines(TextHead head) {
        if (head.isWhole()) {
            return head;
        }
        int end = head.length();
        while (end > 0 && head.text()[end - 1] != '\n' && head.text()[end - 1] != '\r') {
            end--;
        }
        if (end == 0 || head.length() - end > RecordScanner.MAX_RECORD_BYTES) {
            long line = new String(head.text(), 0, end, ISO_8859_1).lines().count() + 1;
            throw invalid(
                    head,
                    "line %d is longer than the %d bytes that a row may have, with no line break. Check that it is a table"
                            .formatted(line, RecordScanner.MAX_RECORD_BYTES));
        }
        return new TextHead(
                head.name(), head.compression(), head.encoding(), head.text(), end, head.share() * end / head.length());
    }

    private static TextHead checked(TextHead head, CsvOptions options) {
        byte[] text = head.text();
        int firstLine = Bytes.indexOf(text, 0, head.length(), (byte) '\n', (byte) '\r');
        if (Bytes.indexOf(text, 0, firstLine, (byte) 0, (byte) 0) < firstLine) {
            throw invalid(
                    head,
                    "it is not Parquet, Arrow or " + head.encoding()
                            + " text. If it is UTF-16, set csv.encoding to utf-16, or utf-16le");
        }
        int undecoded = Bytes.firstUndecoded(text, 0, head.length());
        if (undecoded >= 0 && options.onBadRow() != CsvOptions.OnBadRow.SKIP) {
            long line = new String(text, 0, undecoded + 1, ISO_8859_1).lines().count();
            throw invalid(
                    head,
                    "line %d is not %s text. Set csv.encoding, for example to windows-1252"
                            .formatted(line, head.encoding()));
        }
        return head;
    }

    private static CoppiceException invalid(TextHead head, String reason) {
        return invalidData("Cannot read %s: %s.".formatted(head.name(), reason));
    }

    private static final class Counted extends FilterInputStream {
        private long count;

        Counted(InputStream in) {
            super(in);
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            int read = in.read(buffer, offset, Math.min(length, PACKED_BYTES_AT_ONCE));
            count += Math.max(read, 0);
            return read;
        }

        /** Zstd would read on as long as more is available. */
        @Override
        public int available() {
            return 0;
        }
    }
}
