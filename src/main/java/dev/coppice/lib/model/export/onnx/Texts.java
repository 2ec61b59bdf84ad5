package dev.coppice.lib.model.export.onnx;

import static ai.onnx.proto.OnnxMl.TensorProto.DataType.BOOL;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.DOUBLE;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.INT64;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.STRING;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.coppice.lib.pipeline.expression.StringFunctions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The string primitives that ONNX lacks, made of its regular expressions (RE2) and of splitting and joining. */
final class Texts {
    /** Marks an end of a string while it is trimmed. Unicode keeps these two for such use. */
    private static final String END = "\uFFFF\uFFFE";

    private static final String NOTHING = "[^\\x00-\\x{10FFFF}]";

    private static final String DECIMAL = "[+-]?(([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE][+-]?[0-9]+)?|(?i:inf|infinity))";

    /** By a code point, the others that are lowered to it. */
    private static final Map<Integer, List<Integer>> CAPITALS = IntStream.rangeClosed(0, Character.MAX_CODE_POINT)
            .filter(c -> Character.toLowerCase(c) != c && lower(c) != c)
            .boxed()
            .collect(groupingBy(Texts::lower));

    private Texts() {}

    /** A loop that takes a character off each padded end, for as long as any row has one. */
    static Tensor trim(Tensor text, String characters) {
        String padding = characters.codePoints().mapToObj(Texts::exactly).collect(joining("", "[", "]"));
        String padded = padding + ".*|.*" + padding;
        OnnxGraph body = text.graph().body();
        body.input("turn", INT64);
        body.input("going", BOOL);
        Tensor rest = body.input("text", STRING, OnnxGraph.ROWS);
        for (int i = 0; i < characters.length(); i++) {
            char c = characters.charAt(i);
            Tensor afterFirst =
                    split(body.of(END).apply("StringConcat", rest), END + c).column(-1);
            rest = rest.matches(exactly(c) + ".*").choose(afterFirst, rest);
            Tensor beforeLast =
                    split(rest.apply("StringConcat", body.of(END)), c + END).column(0);
            rest = rest.matches(".*" + exactly(c)).choose(beforeLast, rest);
        }
        body.output("again", rest.matches(padded).any());
        body.output("trimmed", rest, OnnxGraph.ROWS);
        OnnxGraph graph = text.graph();
        return graph.node(
                "Loop",
                STRING,
                List.of(graph.of(Long.MAX_VALUE), text.matches(padded).any(), text),
                Attributes.of("body", body.build("trim")));
    }

    /** A loop that takes the next {@code from} out of each row, for as long as any row has one. */
    static Tensor replace(Tensor text, StringFunctions.Replacement replacement) {
        String holds = replacement.from().codePoints().mapToObj(Texts::exactly).collect(joining("", ".*", ".*"));
        OnnxGraph body = text.graph().body();
        body.input("turn", INT64);
        body.input("going", BOOL);
        // A row is what is finished, a mark, and what is left. A loop here carries one value.
        Tensor row = body.input("text", STRING, OnnxGraph.ROWS);
        Tensor rest = split(row, END).column(-1);
        Tensor around = split(rest, replacement.from());
        Tensor advanced = split(row, END)
                .column(0)
                .apply("StringConcat", around.column(0))
                .apply("StringConcat", body.of(replacement.to() + END))
                .apply("StringConcat", around.column(-1));
        body.output(
                "again",
                rest.matches(holds).and(around.column(-1).matches(holds)).any());
        body.output("replaced", rest.matches(holds).choose(advanced, row), OnnxGraph.ROWS);
        OnnxGraph graph = text.graph();
        Tensor marked = graph.node(
                "Loop",
                STRING,
                List.of(
                        graph.of(Long.MAX_VALUE),
                        text.matches(holds).any(),
                        graph.of(END).apply("StringConcat", text)),
                Attributes.of("body", body.build("replace")));
        Tensor halves = split(marked, END);
        return halves.column(0).apply("StringConcat", halves.column(-1));
    }

    private static Tensor split(Tensor text, String delimiter) {
        return text.apply("StringSplit", Attributes.of("delimiter", delimiter), Attributes.of("maxsplit", 1));
    }

    static Tensor isLong(Tensor text) {
        return text.matches("\\+?0*(%s)|-0*(%s)"
                .formatted(upTo(Long.toString(Long.MAX_VALUE)), upTo(Long.toUnsignedString(Long.MIN_VALUE))));
    }

    /** {@code Cast} fails on other text, so that becomes 0. */
    static Tensor parseLong(Tensor text) {
        return isLong(text).choose(text, text.graph().of("0")).as(INT64);
    }

    static Tensor parseDouble(Tensor text) {
        Tensor isNumber = text.matches(DECIMAL);
        return isNumber.choose(text, text.graph().of("0")).as(DOUBLE).nanWhere(isNumber.not());
    }

    /** Matches the digits of the numbers up to this one. */
    private static String upTo(String most) {
        List<String> forms = new ArrayList<>(List.of("[0-9]{1,%d}".formatted(most.length() - 1), most));
        for (int i = 0; i < most.length(); i++) {
            if (most.charAt(i) > '0') {
                forms.add("%s[0-%d][0-9]{%d}"
                        .formatted(most.substring(0, i), most.charAt(i) - '1', most.length() - i - 1));
            }
        }
        return String.join("|", forms);
    }

    /** The regular expression of a {@code LIKE} pattern. {@code letter} is {@link #exactly} or {@link #loweredTo}. */
    static String like(String pattern, IntFunction<String> letter) {
        StringBuilder regex = new StringBuilder();
        var codePoints = pattern.codePoints().iterator();
        while (codePoints.hasNext()) {
            int c = codePoints.nextInt();
            regex.append(c == '%' ? ".*" : c == '_' ? "." : letter.apply(c == '\\' ? codePoints.nextInt() : c));
        }
        return regex.toString();
    }

    /** Whether the text, once lowered, is this one. */
    static Tensor lowersTo(Tensor text, String lowered) {
        return text.matches(lowered.codePoints().mapToObj(Texts::loweredTo).collect(joining()));
    }

    static String exactly(int codePoint) {
        return "\\x{" + Integer.toHexString(codePoint) + "}";
    }

    /** Matches the code points that {@code lower} turns into this one. */
    static String loweredTo(int codePoint) {
        return lower(codePoint) != codePoint
                ? NOTHING
                : CAPITALS.getOrDefault(codePoint, List.of()).stream()
                        .map(Texts::exactly)
                        .collect(joining("", "[", exactly(codePoint) + "]"));
    }

    private static int lower(int codePoint) {
        return StringFunctions.lower(Character.toString(codePoint)).codePointAt(0);
    }
}
