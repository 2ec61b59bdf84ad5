package dev.coppice.lib.pipeline.expression;

import static dev.coppice.lib.table.ColumnType.DOUBLE;
import static dev.coppice.lib.table.ColumnType.INTEGER;
import static dev.coppice.lib.table.ColumnType.STRING;
import static dev.coppice.lib.table.ColumnType.TIMESTAMP;
import static java.util.Map.entry;

import dev.coppice.lib.error.Suggestions;
import dev.coppice.lib.table.ColumnType;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/** The functions that an expression may call, each defined by primitives. */
final class Functions {
    /** The functions that {@link Binder} lowers itself, since it has the rules of the zones. */
    static final String FROM_UTC = "from_utc_timestamp";

    static final String TO_UTC = "to_utc_timestamp";

    private static final int ANY = Integer.MAX_VALUE;
    private static final int MAX_DIGITS = 22;
    private static final long MAX_POSITION = 1 << 30;

    private record Definition(int fewest, int most, Function<Call, Expr> body) {}

    private record Call(Graph g, String name, List<Expr> args) {
        Expr as(ColumnType type, int index) {
            return Conversions.require(g, args.get(index), type, name);
        }

        Expr number(int index) {
            return as(DOUBLE, index);
        }

        /** An argument that is the same in every row. */
        String constant(int index, String role) {
            if (args.get(index).isLiteral() && args.get(index).value() instanceof String text) {
                return text;
            }
            throw new ExpressionException("the %s of %s must be a constant in single quotes.".formatted(role, name));
        }

        long wholeConstant(int index, String role) {
            Expr arg = args.get(index);
            if (arg.isLiteral() && arg.type() == INTEGER && arg.value() instanceof Long number) {
                return number;
            }
            throw new ExpressionException("the %s of %s must be a constant whole number.".formatted(role, name));
        }

        List<Expr> unified() {
            return Conversions.unify(g, args, name);
        }
    }

    private static final Map<String, Definition> ALL = Map.ofEntries(
            define("coalesce", 1, ANY, c -> Graph.balanced(c.unified(), c.g::coalesce)),
            define("nullif", 2, 2, Functions::nullIf),
            define("least", 1, ANY, c -> Graph.balanced(c.unified(), (a, b) -> pick(c.g, c.g.less(b, a), a, b))),
            define("greatest", 1, ANY, c -> Graph.balanced(c.unified(), (a, b) -> pick(c.g, c.g.less(a, b), a, b))),
            primitive("abs", Op.ABS),
            primitive("floor", Op.FLOOR),
            primitive("ceil", Op.CEIL),
            define("round", 1, 2, Functions::round),
            primitive("sqrt", Op.SQRT),
            define("ln", 1, 1, c -> Arithmetic.ln(c.g, c.number(0))),
            define("log1p", 1, 1, c -> Arithmetic.log1p(c.g, c.number(0))),
            primitive("exp", Op.EXP),
            define("pow", 2, 2, c -> Arithmetic.power(c.g, c.number(0), c.number(1))),
            primitive("sin", Op.SIN),
            primitive("cos", Op.COS),
            primitive("tan", Op.TAN),
            primitive("asin", Op.ASIN),
            primitive("acos", Op.ACOS),
            primitive("atan", Op.ATAN),
            define("atan2", 2, 2, c -> c.g.math(Op.ATAN2, c.g.canonical(c.number(0)), c.g.canonical(c.number(1)))),
            define("radians", 1, 1, c -> c.g.math(Op.MULTIPLY, c.number(0), Arithmetic.RADIANS_PER_DEGREE)),
            define("degrees", 1, 1, c -> c.g.math(Op.MULTIPLY, c.number(0), 180 / Math.PI)),
            define("pi", 0, 0, c -> c.g.of(Math.PI)),
            define(
                    "haversine_km",
                    4,
                    4,
                    c -> Arithmetic.haversineKm(c.g, c.number(0), c.number(1), c.number(2), c.number(3))),
            define("concat", 1, ANY, Functions::concat),
            define("lower", 1, 1, c -> c.g.call(Op.LOWER, STRING, c.as(STRING, 0))),
            define("upper", 1, 1, c -> c.g.call(Op.UPPER, STRING, c.as(STRING, 0))),
            define("replace", 3, 3, Functions::replace),
            define("split_part", 3, 3, Functions::splitPart),
            define("regexp_extract", 2, 3, Functions::regexpExtract),
            define("trim", 1, 1, c -> StringFunctions.trim(c.g, c.as(STRING, 0), " ")),
            define("length", 1, 1, c -> c.g.call(Op.LENGTH, INTEGER, c.as(STRING, 0))),
            define("substr", 2, 3, Functions::substring),
            define("year", 1, 1, c -> Calendar.year(c.g, c.as(TIMESTAMP, 0))),
            define("month", 1, 1, c -> Calendar.month(c.g, c.as(TIMESTAMP, 0))),
            define("day", 1, 1, c -> Calendar.day(c.g, c.as(TIMESTAMP, 0))),
            define("hour", 1, 1, c -> Calendar.hour(c.g, c.as(TIMESTAMP, 0))),
            define("minute", 1, 1, c -> Calendar.minute(c.g, c.as(TIMESTAMP, 0))),
            define("second", 1, 1, c -> Calendar.second(c.g, c.as(TIMESTAMP, 0))),
            define("quarter", 1, 1, c -> Calendar.quarter(c.g, c.as(TIMESTAMP, 0))),
            define("dayofyear", 1, 1, c -> Calendar.dayOfYear(c.g, c.as(TIMESTAMP, 0))),
            define("week", 1, 1, c -> Calendar.isoWeek(c.g, c.as(TIMESTAMP, 0))),
            define("isoyear", 1, 1, c -> Calendar.isoYear(c.g, c.as(TIMESTAMP, 0))),
            define("date_trunc", 2, 2, c -> Calendar.truncate(c.g, c.constant(0, "unit"), c.as(TIMESTAMP, 1))),
            define("isodow", 1, 1, c -> Calendar.isoDayOfWeek(c.g, c.as(TIMESTAMP, 0))),
            define("seconds_between", 2, 2, Functions::secondsBetween));

    private static final Map<String, String> ALIASES =
            Map.of("power", "pow", "ceiling", "ceil", "substring", "substr", "doy", "dayofyear", "weekofyear", "week");

    private Functions() {}

    static Set<String> names() {
        Set<String> names = new TreeSet<>(ALL.keySet());
        names.addAll(List.of(FROM_UTC, TO_UTC));
        return names;
    }

    static Expr call(Graph g, String name, List<Expr> args) {
        String key = name.toLowerCase(Locale.ROOT);
        Definition function = ALL.get(ALIASES.getOrDefault(key, key));
        if (function == null) {
            // SQL dialects disagree on the base of log, and the nearest spelling would be a different function.
            String hint = key.equals("log") ? "Did you mean 'ln'?" : Suggestions.hint(key, names());
            throw new ExpressionException("there is no function '" + name + "'. " + hint);
        }
        if (args.size() < function.fewest || args.size() > function.most) {
            String more =
                    function.most == ANY ? " or more" : function.most > function.fewest ? " or " + function.most : "";
            String noun = function.most == 1 ? "argument" : "arguments";
            throw new ExpressionException(
                    "%s takes %d%s %s, not %d.".formatted(key, function.fewest, more, noun, args.size()));
        }
        return function.body.apply(new Call(g, key, args));
    }

    private static Map.Entry<String, Definition> define(String name, int fewest, int most, Function<Call, Expr> body) {
        return entry(name, new Definition(fewest, most, body));
    }

    private static Map.Entry<String, Definition> primitive(String name, Op op) {
        return define(name, 1, 1, c -> c.g.math(op, c.number(0)));
    }

    private static Expr nullIf(Call c) {
        List<Expr> both = c.unified();
        Expr first = c.args.get(0).isLiteral() ? both.get(0) : c.args.get(0);
        return c.g.choose(c.g.equal(both.get(0), both.get(1)), c.g.missing(first.type()), first);
    }

    /** The second if it is better or the first is missing, and else the first. */
    private static Expr pick(Graph g, Expr secondIsBetter, Expr first, Expr second) {
        return g.choose(secondIsBetter, second, g.coalesce(first, second));
    }

    private static Expr round(Call c) {
        if (c.args.size() == 1) {
            return Arithmetic.round(c.g, c.number(0));
        }
        Expr digits = c.args.get(1);
        if (digits.isLiteral() && digits.value() instanceof Long n && n >= -MAX_DIGITS && n <= MAX_DIGITS) {
            return Arithmetic.round(c.g, c.number(0), n.intValue());
        }
        throw new ExpressionException("the digits of round must be a constant whole number from -22 to 22.");
    }

    private static Expr concat(Call c) {
        List<Expr> texts = c.args.stream()
                .map(arg -> c.g.coalesce(Conversions.cast(c.g, arg, STRING), c.g.of("")))
                .toList();
        return Graph.balanced(texts, (a, b) -> c.g.call(Op.CONCAT, STRING, a, b));
    }

    private static Expr replace(Call c) {
        return StringFunctions.replace(c.g, c.as(STRING, 0), c.constant(1, "old text"), c.constant(2, "new text"));
    }

    private static Expr splitPart(Call c) {
        String delimiter = c.constant(1, "delimiter");
        long index = c.wholeConstant(2, "index");
        if (delimiter.isEmpty() || index == 0) {
            throw new ExpressionException(
                    "split_part takes a delimiter that is not empty, and an index from 1, or from -1 at the end.");
        }
        var part = new StringFunctions.Part(delimiter, (int) Math.clamp(index, -MAX_POSITION, MAX_POSITION));
        return c.g.call(Op.SPLIT_PART, STRING, List.of(c.as(STRING, 0)), part);
    }

    private static Expr regexpExtract(Call c) {
        Regex regex = new Regex(c.constant(1, "pattern"), c.args.size() == 3 ? c.wholeConstant(2, "group") : null);
        return c.g.call(Op.REGEXP_EXTRACT, STRING, List.of(c.as(STRING, 0)), regex);
    }

    private static Expr substring(Call c) {
        Graph g = c.g;
        Expr text = c.as(STRING, 0);
        Expr start = position(c, 1, -MAX_POSITION / 2);
        Expr count = c.args.size() == 3 ? position(c, 2, 0) : g.of(MAX_POSITION);
        Expr base = g.choose(g.less(start, g.of(0)), g.call(Op.LENGTH, INTEGER, text), g.of(-1));
        Expr from = g.longs(Op.ADD_LONG, start, base);
        Expr to = g.longs(Op.ADD_LONG, from, count);
        return g.call(Op.SLICE, STRING, text, clamp(g, from, 0), clamp(g, to, 0));
    }

    /** Takes doubles too, since {@code length(s) - 1} is one. */
    private static Expr position(Call c, int index, long least) {
        Expr arg = c.args.get(index);
        return clamp(c.g, arg.type() == INTEGER ? arg : Conversions.cast(c.g, c.number(index), INTEGER), least);
    }

    private static Expr clamp(Graph g, Expr value, long least) {
        Expr most = g.of(MAX_POSITION);
        return g.choose(g.less(value, g.of(least)), g.of(least), g.choose(g.less(most, value), most, value));
    }

    private static Expr secondsBetween(Call c) {
        Expr from = c.g.math(Op.TO_DOUBLE, c.as(TIMESTAMP, 0));
        Expr to = c.g.math(Op.TO_DOUBLE, c.as(TIMESTAMP, 1));
        return c.g.math(Op.DIVIDE, c.g.math(Op.SUBTRACT, to, from), 1e6);
    }
}
