package dev.coppice.lib.frame.duckdb.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.frame.duckdb.Session;
import dev.coppice.lib.frame.duckdb.scan.SplitSql;
import dev.coppice.lib.pipeline.Fit;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Ranges;
import dev.coppice.lib.pipeline.expression.Regex;
import dev.coppice.lib.pipeline.expression.StringFunctions;
import dev.coppice.lib.table.ColumnType;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The SQL of each primitive, with {@code #0}, {@code #1} and {@code #2} for its arguments. Timestamps are BIGINT. A
 * user's strings appear only in hex, and columns under generated names.
 */
public final class ExpressionSql {
    /** A longer list is searched by hashing, as an ENUM. */
    private static final int SHORT_LIST = 8;

    private static final String NUMBER = "'[+-]?(([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?|(?i:inf|infinity))'";
    private static final String TIMESTAMP = "'^([0-9]{4}(?:-[0-9]{2}-|/[0-9]{2}/)[0-9]{2})"
            + "(?:([T ](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:[.][0-9]{1,9})?)?)"
            + "(?:Z|([+-])([01][0-9]|2[0-3])(?::?([0-5][0-9]))?)?)?$'";
    private static final String PARSE_TIMESTAMP =
            "epoch_us(TRY_CAST(%s || %s AS TIMESTAMP)) - coalesce(TRY_CAST(%s || '60000000' AS BIGINT) * (TRY_CAST(%s AS BIGINT) * 60 + coalesce(TRY_CAST(%s AS BIGINT), 0)), 0)"
                    .formatted(group(1), group(2), group(3), group(4), group(5));

    private final Session session;
    private final Map<Expr, String> enums = new HashMap<>();

    public ExpressionSql(Session session) {
        this.session = session;
    }

    /** {@code input} is the name of the column that an input node reads, in the relation of these splits. */
    String template(Expr node, String input, List<Split> splits) {
        return switch (node.op()) {
            case INPUT -> node.type() == ColumnType.TIMESTAMP ? "epoch_us(" + input + ")" : input;
            case LITERAL -> literal(node.type(), node.value());
            case ROW -> SplitSql.ROW;
            case FILE_KEY -> fileKey(node, splits);
            case ADD, ADD_LONG -> "#0 + #1";
            case SUBTRACT -> "#0 - #1";
            case MULTIPLY, MULTIPLY_LONG -> "#0 * #1";
            case DIVIDE -> "#0 / #1";
            case REMAINDER, REMAINDER_LONG -> "#0 % #1";
            case POWER -> "pow(#0, #1)";
            case ATAN2 -> "atan2(#0, #1)";
            case ABS -> "abs(#0)";
            case FLOOR -> "floor(#0)";
            case CEIL -> "ceil(#0)";
            case LN -> "ln(#0)";
            case EXP -> "exp(#0)";
            case ATAN -> "atan(#0)";
            // DuckDB throws where C gives NaN.
            case SQRT -> "sqrt(CASE WHEN #0 < 0 THEN NULL ELSE #0 END)";
            case SIN -> "sin(CASE WHEN isinf(#0) THEN NULL ELSE #0 END)";
            case COS -> "cos(CASE WHEN isinf(#0) THEN NULL ELSE #0 END)";
            case TAN -> "tan(CASE WHEN isinf(#0) THEN NULL ELSE #0 END)";
            case ASIN -> "asin(CASE WHEN abs(#0) > 1 THEN NULL ELSE #0 END)";
            case ACOS -> "acos(CASE WHEN abs(#0) > 1 THEN NULL ELSE #0 END)";
            case DEFINED -> "CASE WHEN isnan(#0) THEN NULL ELSE #0 END";
            case DIVIDE_LONG -> "#0 // #1";
            case BIT_AND -> "#0 & #1";
            case BIT_XOR -> "xor(#0, #1)";
            case SHIFT_RIGHT -> "#0 >> #1";
            case EQUAL -> "#0 = #1";
            case LESS -> "#0 < #1";
            case LESS_OR_EQUAL -> "#0 <= #1";
            case NOT -> "NOT #0";
            case AND -> "#0 AND #1";
            case OR -> "#0 OR #1";
            case IS_MISSING -> "#0 IS NULL";
            case IF -> "CASE WHEN #0 THEN #1 ELSE #2 END";
            case COALESCE -> "coalesce(#0, #1)";
            case LOOKUP -> lookUp(node);
            case CODE -> session.codeFunction(node.codes()) + "(#0)";
            case GATHER -> session.tableFunction(node) + (node.type() == ColumnType.BOOLEAN ? "(#0) <> 0" : "(#0)");
            case SEARCH -> session.tableFunction(node) + "(#0, #1)";
            case RANGE_LOOKUP ->
                "CASE WHEN #0 IS NOT NULL THEN " + session.rangeFunction(node.value(Ranges.class)) + "(#0) END";
            case UNFITTED -> throw Fit.notFitted();
            case TO_DOUBLE -> "CAST(#0 AS DOUBLE)";
            case TO_LONG ->
                node.arg(0).type() == ColumnType.DOUBLE ? "CAST(trunc(#0) AS BIGINT)" : "CAST(#0 AS BIGINT)";
            case LONG_TEXT -> "CAST(#0 AS VARCHAR)";
            // DuckDB's shortest form of a few powers of two, such as 2^81, is another number.
            case DOUBLE_TEXT ->
                "CASE WHEN abs(#0) < 1e16 AND #0 = trunc(#0) THEN CAST(TRY_CAST(#0 AS BIGINT) AS VARCHAR)"
                        + " WHEN TRY_CAST(CAST(#0 AS VARCHAR) AS DOUBLE) = #0 THEN CAST(#0 AS VARCHAR)"
                        + " WHEN TRY_CAST(printf('%.15e', #0) AS DOUBLE) = #0 THEN printf('%.15e', #0)"
                        + " ELSE printf('%.16e', #0) END";
            case TIMESTAMP_TEXT -> "replace(CAST(make_timestamp(#0) AS VARCHAR), ' ', 'T')";
            // DuckDB's casts read more than we do: 1_000, 0x10, and 1.5 as an integer.
            case PARSE_LONG -> "CASE WHEN regexp_full_match(#0, '[+-]?[0-9]+') THEN TRY_CAST(#0 AS BIGINT) END";
            case PARSE_DOUBLE -> "CASE WHEN regexp_full_match(#0, " + NUMBER + ") THEN TRY_CAST(#0 AS DOUBLE) END";
            case PARSE_TIMESTAMP -> PARSE_TIMESTAMP;
            case CONCAT -> "#0 || #1";
            case LOWER -> "lower(#0)";
            case UPPER -> "upper(#0)";
            case TRIM -> "trim(#0, " + literal(ColumnType.STRING, node.text()) + ")";
            case LENGTH -> "length(#0)";
            case SLICE -> "substring(#0, #1 + 1, #2 - #1)";
            case LIKE ->
                "#0 LIKE " + literal(ColumnType.STRING, node.text())
                        + (node.text().contains("\\") ? " ESCAPE '\\'" : "");
            case REPLACE -> replace(node.value(StringFunctions.Replacement.class));
            case SPLIT_PART -> splitPart(node.value(StringFunctions.Part.class));
            case REGEXP_EXTRACT ->
                "regexp_extract(#0, "
                        + literal(ColumnType.STRING, node.value(Regex.class).forRe2()) + ", 1)";
            case TEXT_HASH -> "CAST(translate(left(md5(#0), 18), 'abcdef', '012345') AS BIGINT)";
        };
    }

    private static String replace(StringFunctions.Replacement replacement) {
        return "replace(#0, %s, %s)"
                .formatted(
                        literal(ColumnType.STRING, replacement.from()), literal(ColumnType.STRING, replacement.to()));
    }

    private static String splitPart(StringFunctions.Part part) {
        return "CASE WHEN #0 IS NOT NULL THEN coalesce(list_extract(string_split(#0, %s), %s), '') END"
                .formatted(literal(ColumnType.STRING, part.delimiter()), part.index());
    }

    private static String fileKey(Expr node, List<Split> splits) {
        String keys = splits.stream()
                .map(split -> literal(ColumnType.INTEGER, node.fileKey(split.file())))
                .collect(Collectors.joining(", "));
        return splits.size() == 1 ? keys : "list_extract([" + keys + "], " + SplitSql.PLACE + " + 1)";
    }

    private synchronized String lookUp(Expr node) {
        List<?> keys = node.keys();
        String list =
                keys.stream().map(key -> literal(node.arg(0).type(), key)).collect(Collectors.joining(", ", "[", "]"));
        if (keys.size() <= SHORT_LIST) {
            return "CASE WHEN #0 IS NOT NULL THEN CAST(list_position(" + list + ", #0) AS BIGINT) - 1 END";
        }
        String asText = node.arg(0).type() == ColumnType.DOUBLE ? "printf('%.16e', #0)" : "CAST(#0 AS VARCHAR)";
        String type = enums.computeIfAbsent(node, _ -> {
            String name = "keys_" + UUID.randomUUID().toString().replace("-", "");
            session.db()
                    .execute("CREATE TYPE %s AS ENUM (SELECT %s FROM (SELECT unnest(%s) AS k))"
                            .formatted(name, asText.replace("#0", "k"), list));
            return name;
        });
        return "CAST(enum_code(TRY_CAST(" + asText + " AS " + type + ")) AS BIGINT)";
    }

    static String literal(ColumnType type, @Nullable Object value) {
        if (value instanceof String text) {
            return "decode(unhex('" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'))";
        }
        String sqlType = switch (type) {
            case BOOLEAN -> "BOOLEAN";
            case INTEGER, TIMESTAMP -> "BIGINT";
            case DOUBLE -> "DOUBLE";
            case STRING, UNSUPPORTED -> "VARCHAR";
        };
        return (value == null ? "NULL" : "'" + value + "'") + "::" + sqlType;
    }

    private static String group(int index) {
        return "regexp_extract(#0, " + TIMESTAMP + ", " + index + ")";
    }
}
