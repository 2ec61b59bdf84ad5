package dev.coppice.spec;

import java.util.List;

/**
 * How a text file is written, as settled at registration. An empty string means that there is no such character.
 *
 * @param skipLines lines above the header, or above the first row
 */
public record Dialect(
        boolean gzip,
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
    /** Something seen in the head that changes how the whole file is read. */
    public enum Trait {
        /** Rows of nothing but delimiters, which then count as blank lines. */
        EMPTY_ROWS,
        /** Quotes after several spaces, or in the lines above the header. */
        LOOSE_QUOTES,
        QUOTED_LINE_BREAKS
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }

    public Dialect withTraits(List<Trait> found) {
        return new Dialect(
                gzip,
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
}
