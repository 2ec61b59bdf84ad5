package dev.coppice.lib.pipeline;

import dev.coppice.lib.table.Batch;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Seeded random expressions, and a table of edge values to run them on. */
final class RandomExpressions {
    private static final String COLUMNS =
            "x double, y double, i integer, j integer, s string, r string, t timestamp, u timestamp, p boolean, q boolean";
    private static final String DOUBLES =
            "?;0;-0.0;1;-1;0.5;-0.5;1.5;2.5;-2.5;0.1;0.3;3;7;-7.25;1e-5;1e-300;1e15;1e16;1e22;"
                    + "123456.789;0.49999999999999994;9007199254740992;9223372036854775808;-9223372036854775808;1e308;-1e308;inf;-inf";
    private static final String INTEGERS = "?;0;1;-1;2;3;7;-7;10;2147483648;9007199254740992;9007199254740993;"
            + "9223372036854775807;-9223372036854775808";
    private static final String STRINGS =
            "?;; ;a;A;ab; a b ;abc;a%c;a_c;a\\c;it's;É;é;İß;ΑΣ;日本語;😀x;\uFFFD;12;-7;+5;007;1.5;"
                    + "1e3;.5;5.;1_0;0x10;-;+;inf;-Infinity;nan;9223372036854775808;0.1234567890123456789;TRUE;no;2016-02-29;"
                    + "2015-02-29;2016/02/29 23:59;2016-01-01T00:00:00.1234567+05:30;1969-12-31 23:59:59Z;2016-01-01 24:00:00;"
                    + "0000-01-01;\tx";
    private static final String TIMESTAMPS = "?;1970-01-01;1969-12-31 23:59:59.999999;2016-02-29 12:34:56;2000-03-01;"
            + "1900-02-28 23:00:00;2024-12-31 23:59:59.5;0001-01-01;9999-12-31 23:59:59.999999";
    private static final String BOOLEANS = "?;true;false";

    // Each kind of value: its leaves, and its forms, in which <N> stands for any expression of kind N.
    private static final String[] NUMBER = {
        "x;y;x;y;0;1;-2;0.5;1e300;0.0",
        "<N> + <N>;<N> - <N>;<N> * <N>;<N> / <N>;<N> % <N>;-<N>;abs(<N>);floor(<N>);ceil(<N>);round(<N>);round(<N>, 1);"
                + "round(<N>, -1);sqrt(<N>);coalesce(<N>, <N>);nullif(<N>, <N>);least(<N>, <N>, <N>);greatest(<N>, <N>);<I>;<I>;"
                + "CASE WHEN <B> THEN <N> ELSE <N> END;CAST(<S> AS double);CAST(<T> AS double);<B> + <N>;"
                + "seconds_between(<T>, <T>);radians(<N>);pow(<N>, 2);<N> + NULL"
    };
    private static final String[] INTEGER = {
        "i;j;i;j;0;3;-1;9007199254740993",
        "year(<T>);month(<T>);day(<T>);hour(<T>);minute(<T>);isodow(<T>);length(<S>);CAST(<N> AS integer);"
                + "dayofyear(<T>);week(<T>);"
                + "CAST(<S> AS integer);CAST(<B> AS integer);CAST(<T> AS integer);least(<I>, <I>);greatest(<I>, <I>);"
                + "coalesce(<I>, <I>);nullif(<I>, <I>);CASE <I> WHEN <I> THEN <I> WHEN 1 THEN <I> END"
    };
    private static final String[] STRING = {
        "s;r;s;r;'a';'';'é''#0'",
        "concat(<S>, <N>, <S>);<S> || <S>;lower(<S>);trim(<S>);substr(<S>, <I>);substr(<S>, <I>, <I>);substr(<S>, 2, 1);"
                + "upper(<S>);replace(<S>, 'a', 'éé');split_part(<S>, '-', 2);regexp_extract(<S>, '[0-9]+|[^a]$');"
                + "CAST(<N> AS string);CAST(<I> AS string);CAST(<T> AS string);CAST(<B> AS string);coalesce(<S>, <S>);"
                + "least(<S>, <S>);nullif(<S>, <S>);CASE WHEN <B> THEN <S> WHEN <B> THEN <S> END"
    };
    private static final String[] TIMESTAMP = {
        "t;u;t;u;TIMESTAMP '2016-02-29 12:34:56'",
        "CAST(<S> AS timestamp);CAST(<N> AS timestamp);CAST(<I> AS timestamp);greatest(<T>, <T>);coalesce(<T>, <T>);"
                + "date_trunc('quarter', <T>);from_utc_timestamp(<T>, 'Europe/Paris')"
    };
    private static final String[] BOOLEAN = {
        "p;q;p;q;true;false",
        "<N> < <N>;<N> >= <N>;<N> = <N>;<I> = <I>;<I> <> <I>;<I> > <I>;<S> < <S>;<S> = <S>;<T> <= <T>;<B> = <B>;<B> < <B>;"
                + "<B> AND <B>;<B> OR <B>;NOT <B>;<B> OR NULL;<N> IS NULL;<S> IS NOT NULL;<B> IS NOT TRUE;"
                + "<N> BETWEEN <N> AND <N>;<I> IN (<I>, 1, 7);<I> NOT IN (0, 1, 2, 3, 4, 5, 6, 7, 8, 9007199254740993);"
                + "<N> IN (0, 0.5, 1, 2, 3, 1e16, -1, 7, 0.1, 1e-5);<N> IN (0, 0.5, 1, 2, 3, 1e16, -1);"
                + "<S> IN ('a', '', 'é', '12', 'ab', 'x', 'y', 'z', '日本語', NULL);<S> LIKE 'a%';<S> LIKE '_';"
                + "<S> NOT LIKE '%a_c%';<S> LIKE '%!%%' ESCAPE '!';<S> LIKE '%\\_';<S> ILIKE 'É%';CAST(<S> AS boolean);"
                + "CAST(<N> AS boolean);coalesce(<B>, <B>)"
    };
    private static final String TRANSCENDENTAL = "ln(<N>);log1p(<N>);exp(<N>);pow(<N>, <N>);sin(<N>);cos(<N>);tan(<N>);"
            + "asin(<N>);acos(<N>);atan(<N>);atan2(<N>, <N>)";
    private static final Pattern HOLE = Pattern.compile("<([NISTB])>");

    private final Random random;

    RandomExpressions(long seed) {
        random = new Random(seed);
    }

    Batch table(int rows) {
        List<String> lines = new ArrayList<>();
        for (int row = 0; row < rows; row++) {
            List<String> cells = new ArrayList<>();
            for (String values : List.of(DOUBLES, INTEGERS, STRINGS, TIMESTAMPS, BOOLEANS)) {
                String[] all = values.split(";", -1);
                cells.add(all[row % all.length]);
                cells.add(pick(values));
            }
            lines.add(String.join("|", cells));
        }
        return Tables.batch(COLUMNS, lines);
    }

    /** Every form once, with columns for its arguments. */
    static List<String> everyForm() {
        List<String> forms = new ArrayList<>();
        for (String[] kind : List.of(NUMBER, INTEGER, STRING, TIMESTAMP, BOOLEAN)) {
            for (String form : kind[1].split(";", -1)) {
                int[] count = {0};
                forms.add(HOLE.matcher(form)
                        .replaceAll(hole -> kind(hole.group(1))[0].split(";", -1)[count[0]++ % 2]));
            }
        }
        return forms;
    }

    /** One on which the executors must agree exactly. */
    String exact() {
        return fill(pick("<N>;<N>;<I>;<S>;<T>;<B>;<B>"), 1 + random.nextInt(4));
    }

    String condition() {
        return fill("<B>", 3);
    }

    /** One transcendental function of exact arguments. */
    String transcendental() {
        return fill(pick(TRANSCENDENTAL), random.nextInt(3));
    }

    private String fill(String form, int depth) {
        return HOLE.matcher(form).replaceAll(hole -> {
            String[] kind = kind(hole.group(1));
            return Matcher.quoteReplacement("(" + (depth == 0 ? pick(kind[0]) : fill(pick(kind[1]), depth - 1)) + ")");
        });
    }

    private static String[] kind(String letter) {
        return List.of(NUMBER, INTEGER, STRING, TIMESTAMP, BOOLEAN).get("NISTB".indexOf(letter));
    }

    private String pick(String choices) {
        String[] all = choices.split(";", -1);
        return all[random.nextInt(all.length)];
    }
}
