package dev.coppice.spec;

import java.util.List;

/**
 * How a text file is written, as settled at registration. An empty string means that there is no such character.
 *
 * @param skipLines lines above the header, or above the first row
 * @param skipEmptyRows whether a row of nothing but delimiters counts as a blank line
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
        boolean skipEmptyRows,
        boolean skipBadRows) {}
