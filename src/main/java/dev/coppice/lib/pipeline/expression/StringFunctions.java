package dev.coppice.lib.pipeline.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.table.ColumnType;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/** The string primitives in the JVM. They count and order code points, as the other executors' UTF-8 does. */
public final class StringFunctions {
    /** The value of a {@link Op#REPLACE}. {@code from} is not empty. */
    public record Replacement(String from, String to) {
        /** The most times longer that a text can get. */
        int growth() {
            return Math.max(1, Math.ceilDiv(to.length(), from.length()));
        }

        public String apply(String text) {
            return text.replace(from, to);
        }
    }

    /** The value of a {@link Op#SPLIT_PART}. The index counts from 1, or from -1 at the end. */
    public record Part(String delimiter, int index) {
        public String of(String text) {
            int wanted = index > 0 ? index : count(text) + index + 1;
            int from = 0;
            for (int part = 1; part < wanted && from >= 0; part++) {
                from = after(text, from);
            }
            if (wanted < 1 || from < 0) {
                return "";
            }
            int to = text.indexOf(delimiter, from);
            return text.substring(from, to < 0 ? text.length() : to);
        }

        private int count(String text) {
            int parts = 0;
            for (int from = 0; from >= 0; from = after(text, from)) {
                parts++;
            }
            return parts;
        }

        private int after(String text, int from) {
            int found = text.indexOf(delimiter, from);
            return found < 0 ? -1 : found + delimiter.length();
        }
    }

    private StringFunctions() {}

    public static int compare(String left, String right) {
        int shared = Math.min(left.length(), right.length());
        for (int i = 0; i < shared; i++) {
            if (left.charAt(i) != right.charAt(i)) {
                return Integer.compare(left.codePointAt(i), right.codePointAt(i));
            }
        }
        return Integer.compare(left.length(), right.length());
    }

    /** Unlike {@link String#toLowerCase}, this looks at no context and keeps the number of code points. */
    public static String lower(String text) {
        StringBuilder lower = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
            int c = text.codePointAt(i);
            lower.appendCodePoint(isNewCapital(c) ? c : Character.toLowerCase(c));
        }
        return lower.toString();
    }

    /** As {@link #lower}. The one letter whose capital is usually written as two has its own, as in DuckDB. */
    public static String upper(String text) {
        StringBuilder upper = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
            int c = text.codePointAt(i);
            int capital = c == 'ß' ? 'ẞ' : Character.toUpperCase(c);
            upper.appendCodePoint(isNewCapital(capital) ? c : capital);
        }
        return upper.toString();
    }

    /** A node for the text with each {@code from} replaced. */
    public static Expr replace(Graph g, Expr text, String from, String to) {
        return from.isEmpty() ? text : g.call(Op.REPLACE, ColumnType.STRING, List.of(text), new Replacement(from, to));
    }

    /** The capitals that came with Unicode 16, which DuckDB does not know. */
    private static boolean isNewCapital(int c) {
        return c == 0x1C89
                || c == 0xA7CB
                || c == 0xA7CC
                || c == 0xA7DA
                || c == 0xA7DC
                || (c >= 0x10D50 && c <= 0x10D65);
    }

    /** A node for the text without these characters at its ends. */
    public static Expr trim(Graph g, Expr text, String characters) {
        return g.call(Op.TRIM, ColumnType.STRING, List.of(text), characters);
    }

    public static String trim(String text, String characters) {
        int from = 0;
        int to = text.length();
        while (from < to && characters.indexOf(text.charAt(from)) >= 0) {
            from++;
        }
        while (from < to && characters.indexOf(text.charAt(to - 1)) >= 0) {
            to--;
        }
        return text.substring(from, to);
    }

    public static int length(String text) {
        return text.codePointCount(0, text.length());
    }

    public static String slice(String text, long from, long to) {
        int length = length(text);
        return text.substring(text.offsetByCodePoints(0, (int) Math.min(from, length)), text.offsetByCodePoints(0, (int)
                Math.min(to, length)));
    }

    /** Goes back only to the latest {@code %}, so the time is at most the product of the two lengths. */
    public static boolean like(String text, String pattern) {
        int t = 0;
        int p = 0;
        int retryText = 0;
        int retryPattern = -1;
        while (t < text.length()) {
            int wanted = p < pattern.length() ? pattern.charAt(p) : -1;
            int escape = wanted == '\\' ? 1 : 0;
            if (wanted == '%') {
                retryPattern = ++p;
                retryText = t;
            } else if (wanted == '_') {
                t += Character.charCount(text.codePointAt(t));
                p++;
            } else if (wanted >= 0 && pattern.charAt(p + escape) == text.charAt(t)) {
                t++;
                p += 1 + escape;
            } else if (retryPattern >= 0) {
                retryText += Character.charCount(text.codePointAt(retryText));
                t = retryText;
                p = retryPattern;
            } else {
                return false;
            }
        }
        while (p < pattern.length() && pattern.charAt(p) == '%') {
            p++;
        }
        return p == pattern.length();
    }

    public static long hash(String text) {
        try {
            String hex =
                    HexFormat.of().formatHex(MessageDigest.getInstance("MD5").digest(text.getBytes(UTF_8)));
            return hex.chars().limit(18).asLongStream().reduce(0, (sum, c) -> sum * 10 + c - (c >= 'a' ? 'a' : '0'));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
