package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.RegexProgram;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Regex;
import dev.coppice.lib.pipeline.expression.StringFunctions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The string primitives that take more than one call of cuDF. The caller closes whatever it is given. */
final class DeviceTexts {
    /** cuDF's matcher takes about this much memory for each row and each instruction of a pattern. */
    private static final int REGEX_STATE_BYTES = 24;

    private static final int REGEX_BYTES = 128 << 20;

    private DeviceTexts() {}

    static boolean isAscii(ColumnVector texts) {
        try (ColumnVector bytes = texts.getByteCount();
                ColumnVector characters = texts.getCharLengths();
                ColumnVector wider = bytes.greaterThan(characters);
                Scalar any = wider.any()) {
            return !(any.isValid() && any.getBoolean());
        }
    }

    static ColumnVector parseLong(ColumnVector texts) {
        try (ColumnVector readable = texts.isInteger(DType.INT64);
                ColumnVector values = texts.castTo(DType.INT64)) {
            return Columns.where(readable, values);
        }
    }

    static ColumnVector slice(ColumnVector texts, ColumnVector from, ColumnVector to) {
        try (CloseableGroup owned = new CloseableGroup()) {
            Scalar zero = owned.add(Scalar.fromInt(0));
            ColumnVector starts = owned.add(owned.add(from.castTo(DType.INT32)).replaceNulls(zero));
            ColumnVector ends = owned.add(owned.add(to.castTo(DType.INT32)).replaceNulls(zero));
            return owned.add(texts.substring(starts, ends)).mergeAndSetValidity(BinaryOp.BITWISE_AND, texts, from, to);
        }
    }

    /** For long strings cuDF compares the pattern's characters with the text's bytes, which holds for ASCII only. */
    static ColumnVector like(Expr node, ColumnVector texts) {
        if (node.text().chars().anyMatch(c -> c > 127) || (node.text().contains("_") && !isAscii(texts))) {
            return Lookups.onHost(node, texts);
        }
        try (Scalar pattern = Scalar.fromString(node.text());
                Scalar escape = Scalar.fromString("\\")) {
            return texts.like(pattern, escape);
        }
    }

    static ColumnVector replace(Expr node, ColumnVector texts) {
        StringFunctions.Replacement replacement = node.value(StringFunctions.Replacement.class);
        if (overlapsItself(replacement.from())) {
            return Lookups.onHost(node, texts);
        }
        try (Scalar from = Scalar.fromString(replacement.from());
                Scalar to = Scalar.fromString(replacement.to())) {
            return texts.stringReplace(from, to);
        }
    }

    /** The delimiter travels in JNI's modified UTF-8, which is not UTF-8 for NUL or beyond U+FFFF. */
    static ColumnVector splitPart(Expr node, ColumnVector texts) {
        StringFunctions.Part part = node.value(StringFunctions.Part.class);
        if (overlapsItself(part.delimiter()) || part.delimiter().chars().anyMatch(c -> c == 0 || c > 127)) {
            return Lookups.onHost(node, texts);
        }
        try (ColumnVector parts = texts.stringSplitRecord(part.delimiter());
                ColumnVector found = parts.extractListElement(part.index() > 0 ? part.index() - 1 : part.index())) {
            return emptyIfAbsent(found, texts);
        }
    }

    /** cuDF finds all places of a text in long strings at once, and has chosen wrongly among those that overlap. */
    private static boolean overlapsItself(String text) {
        return IntStream.range(1, text.length())
                .anyMatch(shift -> text.regionMatches(0, text, shift, text.length() - shift));
    }

    static ColumnVector extract(Expr node, ColumnVector texts) {
        Regex regex = node.value(Regex.class);
        Optional<String> pattern = regex.forCudf();
        if (pattern.isEmpty()) {
            return Lookups.onHost(node, texts);
        }
        RegexProgram program = new RegexProgram(pattern.get());
        int atOnce = REGEX_BYTES / REGEX_STATE_BYTES / (2 * regex.size() + 2);
        try (CloseableGroup owned = new CloseableGroup()) {
            Table all = owned.add(new Table(texts));
            List<ColumnVector> pieces = new ArrayList<>();
            for (long from = 0; from < texts.getRowCount(); from += atOnce) {
                try (Table some = Columns.slice(all, (int) from, atOnce)) {
                    pieces.add(owned.add(some.getColumn(0).extractRe(program)).getColumn(0));
                }
            }
            return emptyIfAbsent(
                    pieces.size() == 1
                            ? pieces.getFirst()
                            : owned.add(ColumnVector.concatenate(pieces.toArray(ColumnVector[]::new))),
                    texts);
        }
    }

    /** What was found in the texts, with the empty string for nothing. It is null only where the text is. */
    private static ColumnVector emptyIfAbsent(ColumnVector found, ColumnVector texts) {
        try (Scalar empty = Scalar.fromString("");
                ColumnVector filled = found.replaceNulls(empty);
                ColumnVector present = texts.isNotNull()) {
            return Columns.where(present, filled);
        }
    }

    static ColumnVector hash(ColumnVector texts) {
        try (ColumnVector md5 = ColumnVector.md5Hash(texts);
                ColumnVector head = md5.substring(0, 18);
                ColumnVector letters = ColumnVector.fromStrings("a", "b", "c", "d", "e", "f");
                ColumnVector digits = ColumnVector.fromStrings("0", "1", "2", "3", "4", "5");
                ColumnVector decimal = head.stringReplace(letters, digits)) {
            return decimal.castTo(DType.INT64);
        }
    }
}
