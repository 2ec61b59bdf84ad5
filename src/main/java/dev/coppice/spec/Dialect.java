package dev.coppice.spec;

import java.util.List;

/**
 * How a text file is written, as settled at registration. An empty string means that there is no such character.
 *
 * @param skipLines lines above the header, or above the first row
 * @param untidy whether the head had rows of nothing but delimiters, which then count as blank lines, or padding
 *     before quotes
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
        boolean untidy,
        boolean skipBadRows) {
    public Dialect tidy() {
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
                false,
                skipBadRows);
    }
}
