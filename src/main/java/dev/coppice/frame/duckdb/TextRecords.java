package dev.coppice.frame.duckdb;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.spec.Dialect;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Cuts text into records by DuckDB's rules, and knows what DuckDB does not tell: the line on which each starts. It
 * also takes any mix of line ends. Only heads, and files that DuckDB cannot take as they are, pass through here.
 */
final class TextRecords {
    /** DuckDB's own limit on a record. */
    static final int MAX_CHARS = 2_000_000;

    private static final int NONE = -2;

    /** {@code strayQuote} is the first field with text after its closing quote, or -1. */
    record Row(long line, List<String> fields, int strayQuote) {
        int filled() {
            return (int) fields.stream().filter(field -> !field.isBlank()).count();
        }

        boolean hasLineBreak() {
            for (String field : fields) {
                if (field.indexOf('\n') >= 0 || field.indexOf('\r') >= 0) {
                    return true;
                }
            }
            return false;
        }

        boolean isBlankLine() {
            return fields.size() == 1 && fields.getFirst().isBlank();
        }
    }

    private final Reader reader;
    private final String file;
    private final String delimiter;
    private final int quote;
    private final int escape;
    private final char[] buffer = new char[1 << 16];
    private final StringBuilder field = new StringBuilder();
    private int at;
    private int end;
    private long before;
    private long line = 1;
    private boolean looseQuotes;

    TextRecords(Reader reader, String file, Dialect dialect) throws IOException {
        this.reader = reader;
        this.file = file;
        this.delimiter = dialect.delimiter();
        this.quote = dialect.quote().isEmpty() ? NONE : dialect.quote().charAt(0);
        this.escape = dialect.escape().isEmpty() ? NONE : dialect.escape().charAt(0);
        if (peek() == '\uFEFF') {
            at++;
        }
        while (line <= dialect.skipLines() && peek() >= 0) {
            looseQuotes |= peek() == quote;
            endsLine(buffer[at++]);
        }
    }

    /** The characters read so far. */
    long position() {
        return before + at;
    }

    /** Whether a quote stood where DuckDB would see it otherwise: after two spaces, or in a skipped line. */
    boolean sawLooseQuotes() {
        return looseQuotes;
    }

    @Nullable
    Row next() throws IOException {
        if (peek() < 0) {
            return null;
        }
        long first = line;
        long limit = position() + MAX_CHARS;
        List<String> fields = new ArrayList<>();
        int strayQuote = -1;
        boolean closed = false;
        while (peek() >= 0) {
            char c = buffer[at];
            if (c == delimiter.charAt(0) && atDelimiter()) {
                at += delimiter.length();
                fields.add(takeField());
                closed = false;
                continue;
            }
            at++;
            if (endsLine(c)) {
                break;
            } else if (position() > limit) {
                throw unreadable(first, "it is longer than " + MAX_CHARS + " characters");
            } else if (closed && c != ' ') {
                if (line > first) {
                    throw unclosed(first);
                }
                strayQuote = strayQuote < 0 ? fields.size() : strayQuote;
            } else if (c == quote && field.chars().allMatch(each -> each == ' ')) {
                looseQuotes |= field.length() > 1;
                readQuoted(first, limit);
                closed = true;
            } else if (!closed) {
                field.append(c);
            }
        }
        fields.add(takeField());
        return new Row(first, fields, strayQuote);
    }

    private void readQuoted(long first, long limit) throws IOException {
        field.setLength(0);
        while (peek() >= 0 && position() <= limit) {
            char c = buffer[at++];
            if (c == escape && (peek() == quote || peek() == escape)) {
                c = buffer[at++];
            } else if (c == quote) {
                return;
            } else if (c == '\n' || (c == '\r' && peek() != '\n')) {
                line++;
            }
            field.append(c);
        }
        throw unclosed(first);
    }

    private String takeField() {
        String text = field.toString();
        field.setLength(0);
        return text;
    }

    private boolean endsLine(char c) throws IOException {
        if (c != '\n' && c != '\r') {
            return false;
        }
        if (c == '\r' && peek() == '\n') {
            at++;
        }
        line++;
        return true;
    }

    private boolean atDelimiter() throws IOException {
        for (int i = 1; i < delimiter.length(); i++) {
            if (!fill(i + 1) || buffer[at + i] != delimiter.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    private int peek() throws IOException {
        return at < end || fill(1) ? buffer[at] : -1;
    }

    private boolean fill(int wanted) throws IOException {
        while (end - at < wanted) {
            System.arraycopy(buffer, at, buffer, 0, end - at);
            before += at;
            end -= at;
            at = 0;
            int count = reader.read(buffer, end, buffer.length - end);
            if (count < 0) {
                return false;
            }
            end += count;
        }
        return true;
    }

    /** Never skipped as a bad row, since nobody can tell how many rows the quote has swallowed. */
    private CoppiceException unclosed(long first) {
        return unreadable(
                first, "a quote opens and is not closed. Mend it, or set csv.quote to \"\" if quotes are plain text");
    }

    private CoppiceException unreadable(long first, String reason) {
        return new CoppiceException(
                ErrorCode.INVALID_DATA, "Cannot read %s: line %d: %s.".formatted(file, first, reason));
    }
}
