package dev.coppice.lib.dataset;

import java.util.List;
import java.util.stream.Stream;

/**
 * How a text file is written, as settled at registration. An empty string means that there is no such character.
 *
 * @param escape the quote itself, or a backslash; a doubled quote is one quote under either
 * @param skipLines lines above the header, or above the first row
 */
public record Dialect(
        Compression compression,
        String encoding,
        String delimiter,
        String quote,
        String escape,
        int skipLines,
        boolean header,
        List<String> nullValues,
        String thousands,
        boolean padShortRows,
        boolean skipBadRows,
        List<Trait> traits) {

    /** Something that is known about the file. */
    public enum Trait {
        /** Rows of nothing but delimiters, which then count as blank lines. */
        EMPTY_ROWS,
        /** The file must be read from its start, and is long. A job checks that its last line is not a row of totals. */
        UNSEEN_END,
        /** A job wrote it. Its types are known and its strings stand as they are, as in Parquet. */
        VERBATIM,
        /** Each line is a JSON object. The delimiter is a character that JSON cannot hold. */
        JSON_LINES
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }

    /** Whether the file's bytes are its text, so that reading can start at any record. */
    public boolean splittable() {
        return compression == Compression.NONE && encoding.equals("UTF-8");
    }

    public Dialect withMarks(String otherDelimiter, String otherQuote, String otherEscape) {
        return new Dialect(
                compression,
                encoding,
                otherDelimiter,
                otherQuote,
                otherEscape,
                skipLines,
                header,
                nullValues,
                thousands,
                padShortRows,
                skipBadRows,
                traits);
    }

    public Dialect withStart(int linesSkipped, boolean hasHeader) {
        return new Dialect(
                compression,
                encoding,
                delimiter,
                quote,
                escape,
                linesSkipped,
                hasHeader,
                nullValues,
                thousands,
                padShortRows,
                skipBadRows,
                traits);
    }

    public Dialect withThousands(String mark) {
        return new Dialect(
                compression,
                encoding,
                delimiter,
                quote,
                escape,
                skipLines,
                header,
                nullValues,
                mark,
                padShortRows,
                skipBadRows,
                traits);
    }

    public Dialect withTrait(Trait trait) {
        return withTraits(Stream.concat(traits.stream(), Stream.of(trait)).toList());
    }

    public Dialect withTraits(List<Trait> found) {
        return new Dialect(
                compression,
                encoding,
                delimiter,
                quote,
                escape,
                skipLines,
                header,
                nullValues,
                thousands,
                padShortRows,
                skipBadRows,
                found);
    }

    public Dialect withShortRowsPadded(boolean padded) {
        return new Dialect(
                compression,
                encoding,
                delimiter,
                quote,
                escape,
                skipLines,
                header,
                nullValues,
                thousands,
                padded,
                skipBadRows,
                traits);
    }

    public Dialect skippingBadRows() {
        return new Dialect(
                compression,
                encoding,
                delimiter,
                quote,
                escape,
                skipLines,
                header,
                nullValues,
                thousands,
                padShortRows,
                true,
                traits);
    }
}
