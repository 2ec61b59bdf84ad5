package dev.coppice.lib.pipeline.expression;

import static dev.coppice.lib.table.ColumnType.BOOLEAN;
import static dev.coppice.lib.table.ColumnType.DOUBLE;
import static dev.coppice.lib.table.ColumnType.STRING;

import dev.coppice.lib.table.ColumnType;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BinaryOperator;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.CaseExpression;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.DateTimeLiteralExpression;
import net.sf.jsqlparser.expression.DateUnitExpression;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.ExtractExpression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.TimezoneExpression;
import net.sf.jsqlparser.expression.TrimFunction;
import net.sf.jsqlparser.expression.WhenClause;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsBooleanExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.LikeExpression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.schema.Column;

/** Turns parsed SQL into typed nodes. Any form that is not listed here is refused. */
public final class Binder {
    /** Finds a column by name, or throws. */
    public interface Columns {
        Expr find(String name);
    }

    private static final int SHOWN_CHARACTERS = 60;

    private final Graph g;
    private final Columns columns;
    private final Map<String, TimeZoneRules> zones;
    private final String place;
    private int depth;

    private Binder(Graph g, Columns columns, Map<String, TimeZoneRules> zones, String place) {
        this.zones = zones;
        this.g = g;
        this.columns = columns;
        this.place = place;
    }

    public static Expr value(Graph g, Expression parsed, Columns columns, String place) {
        return value(g, parsed, columns, Map.of(), place);
    }

    /** A time zone that is not among {@code zones} has this JVM's rules. */
    public static Expr value(
            Graph g, Expression parsed, Columns columns, Map<String, TimeZoneRules> zones, String place) {
        Expr value = ExpressionException.at(place, () -> new Binder(g, columns, zones, place).bind(parsed));
        return value.type() == ColumnType.UNSUPPORTED ? g.missing(DOUBLE) : value;
    }

    public static Expr condition(Graph g, String text, Columns columns, String place) {
        return condition(g, text, columns, Map.of(), place);
    }

    public static Expr condition(
            Graph g, String text, Columns columns, Map<String, TimeZoneRules> zones, String place) {
        return ExpressionException.at(
                place, () -> new Binder(g, columns, zones, place).condition(ExpressionParser.parse(text), "it"));
    }

    private Expr bind(Expression sql) {
        if (++depth > Graph.MAX_DEPTH) {
            throw Graph.tooDeep();
        }
        Expr bound = Graph.checkDepth(form(sql));
        depth--;
        return bound;
    }

    private Expr form(Expression sql) {
        return switch (sql) {
            case Column column
            when column.getTable() == null -> columns.find(unquoted(ExpressionParser.original(column.getColumnName())));
            case Column column ->
                throw new ExpressionException("a name with a dot needs double quotes: \""
                        + ExpressionParser.original(column.toString()) + "\".");
            case DateUnitExpression word -> columns.find(word.toString().toLowerCase(Locale.ROOT));
            case NullValue _ -> g.untypedNull();
            case BooleanValue value -> g.of(value.getValue());
            case LongValue value -> integer(value.getBigIntegerValue());
            case DoubleValue value -> g.of(value.getValue());
            case StringValue value
            when value.getPrefix() == null ->
                g.of(ExpressionParser.original(value.getValue()).replace("''", "'"));
            case DateTimeLiteralExpression value ->
                Conversions.timestamp(g, value.getValue().replace("'", ""));
            case ParenthesedExpressionList<?> list when list.size() == 1 -> bind(list.getFirst());
            case SignedExpression signed when signed.getSign() != '~' -> signed(signed);
            case NotExpression not -> g.not(condition(not.getExpression(), "NOT"));
            case AndExpression and -> chain(and, "AND", g::and);
            case OrExpression or -> chain(or, "OR", g::or);
            case IsNullExpression test ->
                negated(
                        test.isNot() || test.isUseNotNull(),
                        g.isMissing(unified("IS NULL", test.getLeftExpression()).getFirst()));
            case IsBooleanExpression test -> {
                Expr value = negated(!test.isTrue(), condition(test.getLeftExpression(), "IS TRUE"));
                yield negated(test.isNot(), g.coalesce(value, g.of(false)));
            }
            case Between between when !between.isUsingSymmetric() -> between(between);
            case InExpression in
            when in.getRightExpression() instanceof ParenthesedExpressionList<?> list ->
                negated(in.isNot(), Predicates.in(g, bind(in.getLeftExpression()), all(list)));
            case LikeExpression like -> negated(like.isNot(), like(like));
            case BinaryExpression binary -> binary(binary);
            case CaseExpression cases -> cases(cases);
            case CastExpression cast
            when cast.getFormat() == null && cast.getColDataType() != null ->
                Conversions.cast(
                        g,
                        bind(cast.getLeftExpression()),
                        TypeNames.parse(cast.getColDataType().toString(), place));
            case TrimFunction trim
            when trim.getTrimSpecification() == null
                    && trim.getFromExpression() == null
                    && trim.getExpression() != null -> Functions.call(g, "trim", List.of(bind(trim.getExpression())));
            case ExtractExpression extract ->
                Functions.call(g, extract.getName(), List.of(bind(extract.getExpression())));
            case TimezoneExpression local
            when local.getTimezoneExpressions().size() == 1 ->
                inZone(
                        "AT TIME ZONE",
                        List.of(
                                local.getLeftExpression(),
                                local.getTimezoneExpressions().getFirst()));
            case Function function -> function(function);
            default -> throw unsupported(sql);
        };
    }

    private Expr condition(Expression sql, String user) {
        return Conversions.require(g, bind(sql), BOOLEAN, user);
    }

    private List<Expr> all(List<? extends Expression> list) {
        return list.stream().map(this::bind).toList();
    }

    private List<Expr> unified(String user, Expression... list) {
        return Conversions.unify(g, all(List.of(list)), user);
    }

    private Expr negated(boolean not, Expr condition) {
        return not ? g.not(condition) : condition;
    }

    private Expr integer(BigInteger value) {
        return value.bitLength() < Long.SIZE ? g.of(value.longValue()) : g.of(value.doubleValue());
    }

    private Expr signed(SignedExpression signed) {
        boolean minus = signed.getSign() == '-';
        if (signed.getExpression() instanceof LongValue value) {
            return integer(minus ? value.getBigIntegerValue().negate() : value.getBigIntegerValue());
        }
        Expr number = Conversions.require(g, bind(signed.getExpression()), DOUBLE, "'" + signed.getSign() + "'");
        return minus ? g.math(Op.MULTIPLY, number, -1.0) : number;
    }

    /** A run of one operator, however long, becomes a shallow tree. */
    private Expr chain(BinaryExpression last, String operator, BinaryOperator<Expr> join) {
        Deque<Expression> terms = new ArrayDeque<>();
        Expression rest = last;
        while (last.getClass().isInstance(rest)) {
            terms.push(((BinaryExpression) rest).getRightExpression());
            rest = ((BinaryExpression) rest).getLeftExpression();
        }
        terms.push(rest);
        return Graph.balanced(
                terms.stream().map(term -> condition(term, operator)).toList(), join);
    }

    private Expr between(Between sql) {
        Expr value = bind(sql.getLeftExpression());
        Expr above = Predicates.compare(g, ">=", value, bind(sql.getBetweenExpressionStart()));
        Expr below = Predicates.compare(g, "<=", value, bind(sql.getBetweenExpressionEnd()));
        return negated(sql.isNot(), g.and(above, below));
    }

    private Expr like(LikeExpression sql) {
        LikeExpression.KeyWord word = sql.getLikeKeyWord();
        if ((word != LikeExpression.KeyWord.LIKE && word != LikeExpression.KeyWord.ILIKE) || sql.isUseBinary()) {
            throw unsupported(sql);
        }
        Expr text = Conversions.require(g, bind(sql.getLeftExpression()), STRING, word.name());
        Expr escape = sql.getEscape() == null ? g.of("") : bind(sql.getEscape());
        String pattern = Predicates.likePattern(bind(sql.getRightExpression()), escape);
        return word == LikeExpression.KeyWord.LIKE
                ? g.call(Op.LIKE, BOOLEAN, List.of(text), pattern)
                : g.call(Op.LIKE, BOOLEAN, List.of(g.call(Op.LOWER, STRING, text)), StringFunctions.lower(pattern));
    }

    private Expr binary(BinaryExpression sql) {
        String operator = sql.getStringExpression();
        Expr left = bind(sql.getLeftExpression());
        Expr right = bind(sql.getRightExpression());
        return switch (operator) {
            case "=", "<>", "!=", "<", "<=", ">", ">=" -> Predicates.compare(g, operator, left, right);
            case "+" -> g.math(Op.ADD, number(left, operator), number(right, operator));
            case "-" -> g.math(Op.SUBTRACT, number(left, operator), number(right, operator));
            case "*" -> g.math(Op.MULTIPLY, number(left, operator), number(right, operator));
            case "/" -> Arithmetic.divide(g, number(left, operator), number(right, operator));
            case "%" -> g.math(Op.REMAINDER, number(left, operator), number(right, operator));
            case "||" ->
                g.call(Op.CONCAT, STRING, Conversions.cast(g, left, STRING), Conversions.cast(g, right, STRING));
            case "^" -> throw new ExpressionException("there is no operator '^'. Use pow(x, y).");
            default ->
                throw new ExpressionException("there is no operator '" + operator.strip() + "'. Write it another way.");
        };
    }

    private Expr number(Expr value, String operator) {
        if (value.type() == ColumnType.TIMESTAMP) {
            throw new ExpressionException(
                    "'" + operator + "' takes a number, not a timestamp. Use seconds_between(from, to).");
        }
        return Conversions.require(g, value, DOUBLE, "'" + operator + "'");
    }

    private Expr cases(CaseExpression sql) {
        Expr subject = sql.getSwitchExpression() == null ? null : bind(sql.getSwitchExpression());
        List<Expr> conditions = new ArrayList<>();
        List<Expr> results = new ArrayList<>();
        for (WhenClause when : sql.getWhenClauses()) {
            conditions.add(
                    subject == null
                            ? condition(when.getWhenExpression(), "WHEN")
                            : Predicates.compare(g, "=", subject, bind(when.getWhenExpression())));
            results.add(bind(when.getThenExpression()));
        }
        results.add(sql.getElseExpression() == null ? g.untypedNull() : bind(sql.getElseExpression()));
        return Predicates.firstTrue(g, conditions, Conversions.unify(g, results, "CASE"));
    }

    private Expr function(Function sql) {
        List<? extends Expression> args = sql.getParameters() == null ? List.of() : sql.getParameters();
        // The parser accepts many modifiers, such as DISTINCT and ORDER BY. A plain call prints none of them.
        Function plain = new Function();
        plain.setName(sql.getName());
        plain.setParameters(sql.getParameters());
        if (!plain.toString().equals(sql.toString())) {
            throw unsupported(sql);
        }
        String name = sql.getName().toLowerCase(Locale.ROOT);
        return name.equals(Functions.FROM_UTC) || name.equals(Functions.TO_UTC)
                ? inZone(name, args)
                : Functions.call(g, sql.getName(), all(args));
    }

    /** The zone is never computed, so that {@link ExpressionParser#zoneNames} finds each that is used. */
    private Expr inZone(String function, List<? extends Expression> args) {
        if (args.size() != 2 || !(args.getLast() instanceof StringValue zone) || zone.getPrefix() != null) {
            throw new ExpressionException(
                    function + " takes a timestamp, and a time zone in single quotes, such as 'Europe/Paris'.");
        }
        Expr time = Conversions.require(g, bind(args.getFirst()), ColumnType.TIMESTAMP, function);
        TimeZoneRules pinned = zones.get(zone.getValue());
        TimeZoneRules rules =
                pinned == null ? TimeZoneRules.current(ExpressionParser.original(zone.getValue())) : pinned;
        return function.equals(Functions.TO_UTC) ? rules.toUtc(g, time) : rules.fromUtc(g, time);
    }

    private static String unquoted(String name) {
        String quote = name.substring(0, 1);
        return quote.equals("\"") || quote.equals("`")
                ? name.substring(1, name.length() - 1).replace(quote + quote, quote)
                : name;
    }

    private static ExpressionException unsupported(Expression sql) {
        String text = ExpressionParser.original(sql.toString());
        return new ExpressionException(
                "'%s' is not supported. Write it another way; a name that is an SQL word needs double quotes."
                        .formatted(
                                text.length() > SHOWN_CHARACTERS ? text.substring(0, SHOWN_CHARACTERS) + "..." : text));
    }
}
