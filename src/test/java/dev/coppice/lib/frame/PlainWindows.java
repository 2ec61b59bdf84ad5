package dev.coppice.lib.frame;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.coppice.lib.pipeline.Tables;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Cells;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A random table and a random {@code window} step, with the answer by a loop over every pair of rows. */
public final class PlainWindows {
    private static final List<String> COLUMNS = List.of("k", "n", "t", "x", "s", "b");
    private static final int T = 2;
    private static final int X = 3;

    /** {@code value} is given a key's sorted rows, and the place of one. */
    private record Call(String text, BiFunction<List<List<Object>>, Integer, Object> value) {}

    private final Random random;
    private final List<List<Object>> rows = new ArrayList<>();
    private final List<Integer> keys;
    private final List<Integer> order;
    private final List<Integer> descending;
    private final boolean tiesByValue;
    private final List<Call> calls = new ArrayList<>();

    public PlainWindows(long seed, int count) {
        random = new Random(seed * 0x9e37_79b9_7f4a_7c15L);
        keys = List.<List<Integer>>of(List.of(0), List.of(), List.of(1), List.of(5, 0))
                .get((int) (seed % 4));
        order = seed % 3 != 2 ? List.of(T) : pick(List.of(List.of(4, T), List.of(X), List.of(5, X)));
        descending = order.stream().filter(_ -> random.nextBoolean()).toList();
        tiesByValue = random.nextInt(3) == 0;
        Supplier<Object> number = seed % 5 == 0
                ? () -> pick(List.of(1e300, -1e300, 1e-300, 4.9e-324, 1e16, 1.0, 0.1, -3.5, 0.0, 1e308))
                : seed % 5 == 1
                        ? () -> random.nextInt(20) > 0 ? random.nextGaussian() : pick(List.of(1 / 0.0, -1 / 0.0))
                        : () -> random.nextInt(-9999, 99_999) / 100.0;
        Supplier<Object> time = seed % 7 == 3
                ? () -> random.nextBoolean() ? Long.MAX_VALUE - random.nextInt(6) : Long.MIN_VALUE + random.nextInt(6)
                : () -> random.nextLong(-15, 15);
        for (int i = 0; i < count; i++) {
            rows.add(Stream.<Supplier<Object>>of(
                            () -> random.nextInt(3) > 0 ? "busy" : pick(List.of("a", "é", "k" + random.nextInt(9))),
                            () -> random.nextLong(-2, 3) << 31,
                            time,
                            number,
                            () -> pick(List.of("p", "pq", "Z", "ü", "z")),
                            random::nextBoolean)
                    .map(cell -> random.nextInt(7) == 0 ? null : cell.get())
                    .toList());
        }
        addRankings();
        for (int i = 0; i < 3; i++) {
            calls.add(shift());
        }
        for (String aggregate : List.of("count", "sum", "mean", "min", "max", "first", "last", "sum", "count", "max")) {
            calls.add(aggregate(aggregate));
        }
    }

    /** Some of the rows. */
    public Batch table(int from, int to) {
        return Tables.batch(
                "k string, n integer, t integer, x double, s string, b boolean",
                rows.subList(from, to).stream().map(row -> line(row.stream())).toList());
    }

    public String step() {
        return "{'window': {'keys': [%s], 'orderBy': [%s], 'descending': %s, 'tiesByValue': %s, 'columns': {%s}}}"
                .formatted(
                        names(keys),
                        names(order),
                        descending.isEmpty() ? "false" : "[" + names(descending) + "]",
                        tiesByValue,
                        IntStream.range(0, calls.size())
                                .mapToObj(i -> "'c" + i + "': '" + calls.get(i).text + "'")
                                .collect(Collectors.joining(", ")));
    }

    /** The output's rows, sorted as text. */
    public List<String> expected() {
        List<Integer> all =
                IntStream.range(0, tiesByValue ? COLUMNS.size() : 0).boxed().toList();
        return rows.stream()
                .sorted(by(order, descending).thenComparing(by(all, List.of())))
                .collect(
                        Collectors.groupingBy(row -> keys.stream().map(row::get).toList()))
                .values()
                .stream()
                .flatMap(key -> IntStream.range(0, key.size())
                        .mapToObj(i -> line(Stream.concat(
                                key.get(i).stream(), calls.stream().map(call -> call.value.apply(key, i))))))
                .sorted()
                .toList();
    }

    private void addRankings() {
        Comparator<List<Object>> by = by(order, descending);
        BiFunction<List<List<Object>>, Integer, Long> before = (key, i) ->
                key.stream().filter(row -> by.compare(row, key.get(i)) < 0).count();
        int buckets = 1 + random.nextInt(7);
        calls.add(new Call("row_number()", (_, i) -> i + 1L));
        calls.add(new Call("rank()", (key, i) -> before.apply(key, i) + 1));
        calls.add(new Call("dense_rank()", (key, i) -> group(key, i) + 1));
        calls.add(new Call(
                "percent_rank()", (key, i) -> key.size() == 1 ? 0.0 : before.apply(key, i) / (key.size() - 1.0)));
        calls.add(new Call(
                "cume_dist()",
                (key, i) -> key.stream()
                                .filter(row -> by.compare(row, key.get(i)) <= 0)
                                .count()
                        / (double) key.size()));
        calls.add(new Call(
                "ntile(" + buckets + ")",
                (key, i) -> IntStream.range(0, key.size())
                        .mapToObj(dealt -> dealt % buckets + 1L)
                        .sorted()
                        .toList()
                        .get(i)));
    }

    private Call shift() {
        int column = random.nextInt(COLUMNS.size());
        int offset = pick(List.of(-1, 1, -3, 2, 1000));
        boolean ownValue = random.nextBoolean();
        String name = COLUMNS.get(column);
        return new Call(
                "%s(%s, %d%s)"
                        .formatted(offset < 0 ? "lag" : "lead", name, Math.abs(offset), ownValue ? ", " + name : ""),
                (key, i) -> i + offset >= 0 && i + offset < key.size()
                        ? key.get(i + offset).get(column)
                        : ownValue ? key.get(i).get(column) : null);
    }

    private Call aggregate(String function) {
        int column =
                List.of("sum", "mean").contains(function) ? pick(List.of(X, X, X, 1)) : random.nextInt(COLUMNS.size());
        boolean star = function.equals("count") && random.nextBoolean();
        String unit = List.of("first", "last").contains(function)
                ? "ROWS"
                : pick(List.of("ROWS", "GROUPS", "RANGE", "RANGE"));
        List<Integer> distances =
                unit.equals("RANGE") && !order.equals(List.of(T)) ? List.of(0) : List.of(-9, -2, -1, 0, 0, 0, 1, 4);
        List<Integer> ends =
                Stream.of(pick(distances), pick(distances)).sorted().toList();
        Integer from = random.nextInt(4) == 0 ? null : ends.getFirst();
        Integer to = random.nextInt(5) == 0 ? null : ends.getLast();
        boolean excludes = Objects.equals(from, 0) != Objects.equals(to, 0) && random.nextBoolean();
        boolean byValue = unit.equals("RANGE") && (from != null || to != null);
        String text = "%s(%s) OVER (%s BETWEEN %s AND %s%s)"
                .formatted(
                        function,
                        star ? "*" : COLUMNS.get(column),
                        unit,
                        bound(from, "PRECEDING"),
                        bound(to, "FOLLOWING"),
                        !excludes ? "" : unit.equals("ROWS") ? " EXCLUDE CURRENT ROW" : " EXCLUDE GROUP");
        return new Call(text, (key, i) -> {
            if (byValue && key.get(i).get(order.getFirst()) == null) {
                return null;
            }
            List<Object> values = IntStream.range(0, key.size())
                    .filter(j -> !byValue || key.get(j).get(order.getFirst()) != null)
                    .filter(j -> {
                        double distance = distance(byValue && order.equals(List.of(T)) ? "VALUES" : unit, key, i, j);
                        return (from == null || distance >= from)
                                && (to == null || distance <= to)
                                && !(excludes && distance == 0);
                    })
                    .mapToObj(j -> star ? true : key.get(j).get(column))
                    .filter(Objects::nonNull)
                    .toList();
            return function.equals("count")
                    ? Long.valueOf(values.size())
                    : values.isEmpty() ? null : fold(function, values);
        });
    }

    private double distance(String unit, List<List<Object>> key, int i, int j) {
        return switch (unit) {
            case "ROWS" -> j - i;
            case "VALUES" ->
                BigInteger.valueOf((Long) key.get(j).get(T))
                                .subtract(BigInteger.valueOf((Long) key.get(i).get(T)))
                                .doubleValue()
                        * (descending.isEmpty() ? 1 : -1);
            default -> (double) (group(key, j) - group(key, i));
        };
    }

    private long group(List<List<Object>> key, int i) {
        Comparator<List<Object>> by = by(order, descending);
        long changes = 0;
        for (int j = 1; j <= i; j++) {
            changes += by.compare(key.get(j - 1), key.get(j)) == 0 ? 0 : 1;
        }
        return changes;
    }

    private static Object fold(String function, List<Object> values) {
        return switch (function) {
            case "sum" -> sum(values);
            case "mean" -> sum(values) / values.size();
            case "min" -> Collections.min(values, PlainWindows::compare);
            case "max" -> Collections.max(values, PlainWindows::compare);
            case "first" -> values.getFirst();
            default -> values.getLast();
        };
    }

    /** The bits that every executor must give, from all 66 places. They must also be close to the true sum. */
    private static double sum(List<Object> values) {
        long[] digits = new long[66];
        double infinite = 0;
        BigDecimal exact = BigDecimal.ZERO;
        for (Object each : values) {
            double value = ((Number) each).doubleValue();
            if (Double.isInfinite(value)) {
                infinite += value;
                continue;
            }
            exact = exact.add(new BigDecimal(value));
            int exponent = Math.max(Math.getExponent(value), Double.MIN_EXPONENT) - 52;
            BigInteger bits = BigInteger.valueOf((long) Math.scalb(Math.abs(value), -exponent))
                    .shiftLeft(exponent + 1088);
            for (int place = (exponent + 1088) / 32; place * 32 < bits.bitLength(); place++) {
                digits[place] +=
                        (long) Math.signum(value) * (bits.shiftRight(32 * place).longValue() & 0xffff_ffffL);
            }
        }
        double sum = 0;
        for (int place = digits.length - 1; place >= 0; place--) {
            sum += Math.scalb((double) digits[place], 32 * place - 1088);
        }
        assertThat(sum).isCloseTo(exact.doubleValue(), within(Double.isInfinite(sum) ? 0 : Math.ulp(sum)));
        return sum + infinite;
    }

    private static Comparator<List<Object>> by(List<Integer> columns, List<Integer> descending) {
        Comparator<List<Object>> all = (_, _) -> 0;
        for (int column : columns) {
            Comparator<Object> values = PlainWindows::compare;
            all = all.thenComparing(
                    row -> row.get(column),
                    Comparator.nullsLast(descending.contains(column) ? values.reversed() : values));
        }
        return all;
    }

    private static int compare(Object a, Object b) {
        return switch (a) {
            case Long whole -> whole.compareTo((Long) b);
            case Double number -> number.compareTo((Double) b);
            case Boolean truth -> truth.compareTo((Boolean) b);
            default ->
                Arrays.compare(
                        a.toString().codePoints().toArray(),
                        b.toString().codePoints().toArray());
        };
    }

    private static String bound(Integer distance, String unbounded) {
        if (distance == null) {
            return "UNBOUNDED " + unbounded;
        }
        return distance == 0 ? "CURRENT ROW" : Math.abs(distance) + (distance < 0 ? " PRECEDING" : " FOLLOWING");
    }

    private static String line(Stream<Object> cells) {
        return cells.map(cell -> switch (cell) {
                    case null -> Tables.MISSING;
                    case Double number -> number.isNaN() ? Tables.MISSING : Cells.text(number);
                    default -> cell.toString();
                })
                .collect(Collectors.joining("|"));
    }

    private static String names(List<Integer> columns) {
        return columns.stream().map(column -> "'" + COLUMNS.get(column) + "'").collect(Collectors.joining(", "));
    }

    private <V> V pick(List<V> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
