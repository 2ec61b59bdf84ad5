package dev.coppice.lib.frame.duckdb.sql;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.frame.duckdb.scan.SplitSql;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.FilterChain;
import dev.coppice.lib.pipeline.expression.Op;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.table.Schema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The query of some nodes over a {@link SplitSql}. A node that is mentioned more than once becomes a column of a subquery, so
 * that it is computed once and the SQL grows only as the program does.
 */
public final class ProgramSql {
    private static final Pattern ARGUMENT = Pattern.compile("#([0-2])");

    /** A node's SQL, and how many layers of subqueries must lie beneath it. */
    private record Term(String sql, int layers) {}

    /** Each result's SQL, over a relation. */
    private record Projection(List<String> results, String from, boolean layered) {}

    private final ExpressionSql expressions;
    private final Schema inputs;
    private final List<Split> splits;

    /** {@code inputs} are the columns of the splits' relation. */
    public ProgramSql(ExpressionSql expressions, Schema inputs, List<Split> splits) {
        this.expressions = expressions;
        this.inputs = inputs;
        this.splits = splits;
    }

    /** The name of a result in {@link #select}. */
    public static String result(int index) {
        return "r" + index;
    }

    /** A relation of the results, in the rows for which the condition is true. */
    public String select(List<Expr> results, Expr condition, String relation) {
        return columns(results, filter(condition, relation));
    }

    /** As {@link #select}, where a volatile function sees and gives back how many filters each row passes. */
    public String selectCounting(List<Expr> results, FilterChain chain, String function, String relation) {
        Projection passed = project(List.of(chain.passed()), relation);
        return columns(
                results, kept("%s(%s) = %s".formatted(function, passed.results.getFirst(), chain.filters()), passed));
    }

    private String columns(List<Expr> results, String relation) {
        Projection projection = project(results, relation);
        String columns = IntStream.range(0, results.size())
                .mapToObj(i -> projection.results.get(i) + " AS " + result(i))
                .collect(Collectors.joining(", "));
        return "(SELECT " + columns + " FROM " + projection.from + ")";
    }

    private String filter(Expr condition, String relation) {
        Projection projection = project(List.of(condition), relation);
        String test = projection.results.getFirst();
        if (!projection.layered) {
            return "(SELECT * FROM %s WHERE %s)".formatted(relation, test);
        }
        // DuckDB pushes a filter down by writing out each column that it mentions, which can double it at every layer.
        // It leaves a filter alone if a column's expression is volatile.
        return kept(test + " AND random() < 2", projection);
    }

    private String kept(String volatileTest, Projection projection) {
        String columns = IntStream.range(0, inputs.size())
                .mapToObj(i -> SplitSql.column(i) + ", ")
                .collect(Collectors.joining("", "", SplitSql.ROW + ", " + SplitSql.PLACE));
        return "(SELECT %s FROM (SELECT *, %s AS kept FROM %s) WHERE kept)"
                .formatted(columns, volatileTest, projection.from);
    }

    private Projection project(List<Expr> results, String relation) {
        List<Expr> nodes = Program.of(results).nodes();
        Map<Expr, String> templates = new HashMap<>();
        Map<Expr, Integer> mentions = new HashMap<>();
        results.forEach(result -> mentions.merge(result, 1, Integer::sum));
        for (Expr node : nodes) {
            String input = node.op() == Op.INPUT ? SplitSql.column(inputs.indexOf(node.text())) : "";
            String template = expressions.template(node, input, splits);
            templates.put(node, template);
            ARGUMENT.matcher(template)
                    .results()
                    .forEach(match -> mentions.merge(node.arg(Integer.parseInt(match.group(1))), 1, Integer::sum));
        }

        Map<Expr, Term> terms = new HashMap<>();
        List<List<String>> layers = new ArrayList<>();
        for (Expr node : nodes) {
            List<Term> args = node.args().stream().map(terms::get).toList();
            int beneath = args.stream().mapToInt(Term::layers).max().orElse(0);
            String sql = ARGUMENT.matcher(requireNonNull(templates.get(node)))
                    .replaceAll(match -> Matcher.quoteReplacement(args.get(Integer.parseInt(match.group(1))).sql));
            if (args.isEmpty()) {
                terms.put(node, new Term(sql, 0));
            } else if (mentions.getOrDefault(node, 0) == 1) {
                terms.put(node, new Term("(" + sql + ")", beneath));
            } else {
                if (layers.size() == beneath) {
                    layers.add(new ArrayList<>());
                }
                String name = "n" + terms.size();
                layers.get(beneath).add(sql + " AS " + name);
                terms.put(node, new Term(name, beneath + 1));
            }
        }

        String from = relation;
        for (List<String> layer : layers) {
            from = "(SELECT *, " + String.join(", ", layer) + " FROM " + from + ")";
        }
        return new Projection(results.stream().map(terms::get).map(Term::sql).toList(), from, !layers.isEmpty());
    }
}
