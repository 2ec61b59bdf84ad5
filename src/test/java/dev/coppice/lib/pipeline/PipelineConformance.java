package dev.coppice.lib.pipeline;

import static dev.coppice.lib.pipeline.Tables.batch;
import static dev.coppice.lib.pipeline.Tables.lines;
import static dev.coppice.lib.pipeline.Tables.steps;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.pipeline.expression.Graph;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Cells;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What every executor must do with expressions and steps. A test reports all of its mismatches at once. */
public abstract class PipelineConformance {
    /** The kept rows after the steps, as text, when the input is the dataset's first file. */
    protected abstract List<List<String>> run(Batch input, List<Step> steps);

    @Test
    void arithmetic() {
        expect(batch("x double, y integer", "7.5|2", "-7.5|2", "0|0", "?|3", "inf|-1"), 0, """
                x + y => 9.5|-5.5|0|?|inf
                x - y * 2 => 3.5|-11.5|0|?|inf
                x / y => 3.75|-3.75|?|?|-inf
                y / 4 => 0.5|0.5|0|0.75|-0.25
                1 / x => 0.13333333333333333|-0.13333333333333333|?|?|0
                x % y => 1.5|-1.5|?|?|?
                x - x => 0|0|0|?|?
                coalesce(x - x, -1) => 0|0|0|-1|-1
                x * 0 IS NULL => false|false|false|true|true
                x - x < 1 => true|true|true|?|?
                -x => -7.5|7.5|0|?|-inf
                abs(x) + floor(x) + ceil(x) => 22.5|-7.5|0|?|inf
                round(x) => 8|-8|0|?|inf
                round(x / 7, 2) => 1.07|-1.07|0|?|inf
                round(x * 100, -2) => 800|-800|0|?|inf
                round(y / 4 - 0.00000000000000006) => 0|0|0|1|0
                sqrt(x + 1.5) => 3|?|1.224744871391589|?|inf
                x * 1e308 => inf|-inf|0|?|inf
                least(x, y) => 2|-7.5|0|3|-1
                greatest(x, y, NULL) => 7.5|2|0|3|inf
                nullif(y, 2) => ?|?|0|3|-1
                (x > 0) + (y > 0) => 2|1|0|?|1
                """);
    }

    @Test
    void transcendentalFunctions() {
        expect(batch("x double", "0", "1", "-1", "4", "?", "inf"), 4, """
                ln(x) => ?|0|?|1.3862943611198906|?|inf
                log1p(x) => 0|0.6931471805599453|?|1.6094379124341003|?|inf
                log1p(x * 1e-20) => 0|1e-20|-1e-20|4e-20|?|inf
                exp(x) => 1|2.718281828459045|0.36787944117144233|54.598150033144236|?|inf
                pow(x, 0.5) => 0|1|?|2|?|inf
                pow(x, -1) => ?|1|-1|0.25|?|0
                pow(x, 0) => 1|1|1|1|?|1
                pow(1, x) => 1|1|1|1|?|1
                sin(x) => 0|0.8414709848078965|-0.8414709848078965|-0.7568024953079282|?|?
                cos(x) => 1|0.5403023058681398|0.5403023058681398|-0.6536436208636119|?|?
                tan(x) => 0|1.5574077246549023|-1.5574077246549023|1.1578212823495775|?|?
                asin(x) => 0|1.5707963267948966|-1.5707963267948966|?|?|?
                acos(x) => 1.5707963267948966|0|3.141592653589793|?|?|?
                degrees(atan(x)) => 0|45|-45|75.96375653207353|?|90
                atan2(x, -1) => 3.141592653589793|2.356194490192345|-2.356194490192345|1.8157749899217608|?|1.5707963267948966
                haversine_km(0, 0, 0, x) => 0|111.19492664455873|111.19492664455873|444.77970657823494|?|?
                round(haversine_km(60, 0, 60, x * 180), 6) => 0|6671.695599|6671.695599|0|?|?
                """);
    }

    @Test
    void integersStayExact() {
        expect(batch("i integer", "9007199254740993", "9007199254740992", "-9223372036854775808", "?"), 0, """
                i => 9007199254740993|9007199254740992|-9223372036854775808|?
                i = 9007199254740993 => true|false|false|?
                i > 9007199254740992 => true|false|false|?
                i = -9223372036854775808 => false|false|true|?
                i IN (1, 2, 3, 4, 5, 6, 7, 8, 9007199254740993) => true|false|false|?
                greatest(i, 0) => 9007199254740993|9007199254740992|0|0
                CASE WHEN i > 0 THEN i END => 9007199254740993|9007199254740992|?|?
                CAST(CAST(i AS string) AS integer) => 9007199254740993|9007199254740992|-9223372036854775808|?
                i + 0 => 9007199254740992|9007199254740992|-9.223372036854776e+18|?
                """);
    }

    @Test
    void logicHasThreeValues() {
        Batch input = batch("p boolean, q boolean, i integer", "true|?|1", "false|?|2", "?|?|?", "true|false|9");
        expect(input, 0, """
                p AND q => ?|false|?|false
                p OR q => true|?|?|true
                NOT p => false|true|?|false
                NOT i = 1 AND p => false|false|?|true
                p IS NOT TRUE => false|true|true|false
                q IS FALSE => false|false|false|true
                i IN (1, NULL) => true|?|?|?
                i NOT IN (1, 2) => false|false|?|true
                i NOT BETWEEN 2 AND 9 => true|false|?|false
                CASE WHEN q THEN 'q' WHEN p THEN 'p' ELSE 'none' END => p|none|none|p
                CASE i WHEN 3 THEN 3 WHEN 4 THEN 4 WHEN 5 THEN 5 WHEN 2 THEN 20 WHEN 2 THEN 21 WHEN 7 THEN 7 WHEN 9 THEN 0.5 ELSE -1 END => -1|20|-1|0.5
                """);
    }

    @Test
    void strings() {
        expect(batch("s string", " Ab ", "ÉΣ😀", "", "?", "5%_\\'"), 0, """
                lower(trim(s)) => ab|éσ😀||?|5%_\\'
                length(s) => 4|3|0|?|5
                substr(s, 2, 2) => Ab|Σ😀||?|%_
                substr(s, -1) =>  |😀||?|'
                substr(s, 0, 2) =>  |É||?|5
                substr(s, 3, -1) => |||?|
                concat(s, '-', 1.5, true) =>  Ab -1.5true|ÉΣ😀-1.5true|-1.5true|-1.5true|5%_\\'-1.5true
                'x' || s => x Ab |xÉΣ😀|x|?|x5%_\\'
                s LIKE '___' => false|true|false|?|false
                s LIKE '%b%' => true|false|false|?|false
                s ILIKE 'é%' => false|true|false|?|false
                s LIKE '5!%!_\\''' ESCAPE '!' => false|false|false|?|true
                s > 'ÉΣ\uFFFD' => false|true|false|?|false
                s = '''); DROP TABLE t; --' => false|false|false|?|false
                s IS NULL => false|false|false|true|false
                """);
    }

    @Test
    void stringsAreReplacedSplitAndSearched() {
        expect(batch("s string", "ab-12-c", "é--ß---😀", "", "?", "-", "x\ny7\n"), 0, """
                length(upper(s)) = length(s) => true|true|true|?|true|true
                substr(upper(s), 1, 4) = 'É--ẞ' => false|true|false|?|false|false
                replace(s, '-', '') = 'ab12c' => true|false|false|?|false|false
                replace(substr(s, 1, 1), '', 'x') => a|é||?|-|x
                split_part(s, '-', 2) => 12|||?||
                split_part(s, '-', -3) => ab|||?||
                split_part(s, '--', 3) => |-😀||?||
                split_part(s, 'ß', 2) => |---😀||?||
                regexp_extract(s, '[0-9]+') => 12|||?||7
                regexp_extract(s, '(\\w+)-(\\d+)') => ab|||?||
                regexp_extract(s, '(\\w+)-(\\d+)', 2) => 12|||?||
                regexp_extract(s, '(\\w+)-(\\d+)', 0) => ab-12|||?||
                regexp_extract(s, '.$') => c|😀||?|-|
                regexp_extract(s, '^.+?-') => ab-|é-||?||
                regexp_extract(s, '(q)?[à-ÿ]') => |||?||
                regexp_extract(s, 'a|ab|[à-ÿ]-{1,3}') => a|é--||?||
                """);
        expect(batch("s string", "a-b--c-", "---", "", "?", "é"), 0, """
                replace(s, '-', '-é-') => a-é-b-é--é-c-é-|-é--é--é-||?|é
                replace(s, '--', '+') => a-b+c-|+-||?|é
                replace(s, 'é', '') => a-b--c-|---||?|
                """);
    }

    @Test
    void randomPatternsExtractWhatJavasOwnEngineDoes() {
        RandomPatterns random = new RandomPatterns(5);
        List<String> texts = Stream.generate(random::text).limit(60).toList();
        Map<String, List<String>> expected = new LinkedHashMap<>();
        Stream.generate(random::extraction)
                .limit(300)
                .forEach(each ->
                        expected.put(each.sql(), texts.stream().map(each::of).toList()));
        compare(batch("s string", texts), expected, 0);
    }

    @Test
    void casts() {
        Batch input = batch(
                "s string, x double",
                " 12 |-1.9",
                "0.3|1e19",
                "1e2|0.00001",
                "-|0",
                "Yes|?",
                "2016-01-31T23:30-01:00|1454284800.25");
        expect(input, 0, """
                CAST(s AS double) => 12|0.3|100|?|?|?
                CAST(s AS integer) => 12|0|100|?|?|?
                CAST(s AS boolean) => ?|?|?|?|true|?
                CAST(s AS timestamp) => ?|?|?|?|?|2016-02-01T00:30:00
                CAST(x AS integer) => -1|?|0|0|?|1454284800
                CAST(x AS boolean) => true|true|true|false|?|true
                x::varchar => -1.9|1e+19|1e-05|0|?|1454284800.25
                CAST(CAST(x AS timestamp) AS string) => 1969-12-31T23:59:58.1|?|1970-01-01T00:00:00.00001|1970-01-01T00:00:00|?|2016-02-01T00:00:00.25
                CAST(CAST(x AS timestamp) AS integer) => -2|?|0|0|?|1454284800
                """);
    }

    @Test
    void timestamps() {
        expect(batch("t timestamp", "2016-02-29 12:34:56", "1969-12-31 23:59:59.5", "?"), 0, """
                concat(year(t), '-', month(t), '-', day(t), ' ', hour(t), ':', minute(t)) => 2016-2-29 12:34|1969-12-31 23:59|-- :
                isodow(t) => 1|3|?
                extract(hour FROM t) => 12|23|?
                seconds_between(t, '1970-01-01') => -1456749296|0.5|?
                t >= '2016-02-29' => true|false|?
                t BETWEEN DATE '1969-01-01' AND TIMESTAMP '1970-01-01 00:00:00' => false|true|?
                """);
    }

    @Test
    void theCalendarIsTheProlepticGregorian() {
        Random random = new Random(1);
        List<Long> seconds = new ArrayList<>();
        for (int i = 0; i < 1500; i++) {
            seconds.add(
                    i < 1000 ? 946_684_799L + 86_400L * i : random.nextLong(-9_000_000_000_000L, 9_000_000_000_000L));
        }
        List<String> expected = seconds.stream()
                .map(second -> LocalDateTime.ofEpochSecond(second, 0, ZoneOffset.UTC))
                .map(t -> "%d|%d|%d|%d|%d|%d"
                        .formatted(
                                t.getYear(),
                                t.getMonthValue(),
                                t.getDayOfMonth(),
                                t.getHour(),
                                t.getMinute(),
                                t.getDayOfWeek().getValue()))
                .toList();
        List<Step> steps = steps("""
                {'cast': {'t': 'timestamp'}},
                {'derive': {'y': 'year(t)', 'm': 'month(t)', 'd': 'day(t)', 'h': 'hour(t)', 'n': 'minute(t)', 'w': 'isodow(t)'}},
                {'drop': ['t']}""");
        assertThat(lines(run(
                        batch("t integer", seconds.stream().map(String::valueOf).toList()), steps)))
                .isEqualTo(expected);
    }

    @Test
    void periodsAreThoseOfJavasCalendar() {
        Random random = new Random(2);
        Map<String, Function<LocalDateTime, Object>> fields = new LinkedHashMap<>();
        fields.put("second(t)", LocalDateTime::getSecond);
        fields.put("quarter(t)", t -> t.get(IsoFields.QUARTER_OF_YEAR));
        fields.put("dayofyear(t)", LocalDateTime::getDayOfYear);
        fields.put("week(t)", t -> t.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR));
        fields.put("isoyear(t)", t -> t.get(IsoFields.WEEK_BASED_YEAR));
        Map.<String, UnaryOperator<LocalDateTime>>of(
                        "second", t -> t,
                        "minute", t -> t.truncatedTo(ChronoUnit.MINUTES),
                        "hour", t -> t.truncatedTo(ChronoUnit.HOURS),
                        "day", t -> t.truncatedTo(ChronoUnit.DAYS),
                        "week", t -> t.truncatedTo(ChronoUnit.DAYS).with(DayOfWeek.MONDAY),
                        "month", t -> t.truncatedTo(ChronoUnit.DAYS).withDayOfMonth(1),
                        "quarter", t -> t.truncatedTo(ChronoUnit.DAYS).with(IsoFields.DAY_OF_QUARTER, 1),
                        "Year", t -> t.truncatedTo(ChronoUnit.DAYS).withDayOfYear(1))
                .forEach((unit, start) -> fields.put(
                        "CAST(date_trunc('" + unit + "', t) AS integer)",
                        t -> start.apply(t).toEpochSecond(ZoneOffset.UTC)));
        List<Long> seconds = IntStream.range(0, 1500)
                .mapToObj(i -> i < 1000
                        ? 946_000_000L + 86_400L * i
                        : random.nextLong(-8_999_000_000_000L, 8_999_000_000_000L))
                .toList();
        expectOfTimes(seconds, fields);
    }

    @Test
    void timeZonesHaveJavasOffsetsAtAllTimes() {
        Random random = new Random(3);
        for (String name : List.of("America/New_York", "Australia/Lord_Howe", "Pacific/Apia", "UTC", "-03:30")) {
            ZoneId zone = ZoneId.of(name);
            List<Long> seconds = new ArrayList<>();
            for (int i = 0; i < 60; i++) {
                long time = random.nextLong(-(4_000_000_000L << (i % 4 * 3)), 4_000_000_000L << (i % 4 * 3));
                ZoneOffsetTransition change = zone.getRules().nextTransition(Instant.ofEpochSecond(time));
                long at = change == null ? time : change.toEpochSecond();
                long shown = change == null ? time : change.getDateTimeAfter().toEpochSecond(ZoneOffset.UTC);
                seconds.addAll(List.of(time, at - 1, at, shown - 1, shown, shown + 1799, shown + 3600));
            }
            Function<LocalDateTime, Object> local = t -> t.toEpochSecond(ZoneOffset.UTC)
                    + zone.getRules().getOffset(t.toInstant(ZoneOffset.UTC)).getTotalSeconds();
            expectOfTimes(
                    seconds,
                    Map.of(
                            "CAST(from_utc_timestamp(t, '" + name + "') AS integer)",
                            local,
                            "CAST(t AT TIME ZONE '" + name + "' AS integer)",
                            local,
                            "CAST(to_utc_timestamp(t, '" + name + "') AS integer)",
                            t -> t.atZone(zone).toEpochSecond()));
        }
    }

    /** Each expression of the timestamp {@code t} gives what its function does. */
    private void expectOfTimes(List<Long> seconds, Map<String, Function<LocalDateTime, Object>> cases) {
        Map<String, List<String>> expected = new LinkedHashMap<>();
        cases.forEach((expression, function) -> expected.put(
                expression.replaceAll("\\bt\\b", "CAST(t AS timestamp)"),
                seconds.stream()
                        .map(second -> LocalDateTime.ofEpochSecond(second, 0, ZoneOffset.UTC))
                        .map(function.andThen(String::valueOf))
                        .toList()));
        compare(batch("t integer", seconds.stream().map(String::valueOf).toList()), expected, 0);
    }

    @Test
    void rowWiseSteps() {
        Batch input = batch("I1 integer, I2 double, Name string, at timestamp", "-5|?|a|2020-01-01", "?|9.5|?|?");
        assertThat(lines(run(input, steps("{'fillMissing': {'columns': ['*'], 'value': 0}}"))))
                .containsExactly("-5|0|a|2020-01-01T00:00:00", "0|9.5|0|?");
        assertThat(lines(run(
                        input,
                        steps("{'fillMissing': {'columns': ['i1'], 'value': 0.5}}, {'select': ['name', 'i?']}"))))
                .containsExactly("a|-5|?", "?|0.5|9.5");
        assertThat(lines(run(
                        input, steps("{'clip': {'columns': ['I*'], 'min': 0, 'max': 9}}, {'drop': ['name', 'at']}"))))
                .containsExactly("0|?", "?|9");
        assertThat(lines(run(input, steps("""
                        {'rename': {'i1': 'i2', 'i2': 'i1'}}, {'cast': {'i1': 'integer'}},
                        {'derive': {'sum': 'twice + 1', 'twice': 'i2 * 2', 'i2': 'i2 + 1'}}, {'select': ['i1', 'sum', 'i2']}""")))).containsExactly("?|-7|-4", "9|?|?");
    }

    @Test
    void aBoundStartsItsBucket() {
        Batch input = batch("x double, n integer", "-inf|-3", "-2.5|-2", "-0.0|0", "0.99|1", "7|9", "inf|?", "?|2");
        assertThat(lines(run(input, steps("{'bucketize': {'columns': '*', 'bounds': [-2.5, 0, 1, 2, 7]}}"))))
                .containsExactly("0|0", "1|1", "2|2", "2|3", "5|5", "5|?", "?|4");
    }

    /** Stored models depend on these very buckets. */
    @Test
    void aValueAlwaysHasTheSameHashBucket() {
        Batch input = batch("s string, n integer, x double", "12|12|12", "é|-1|0.5", "|0|-0.0", "?|?|?");
        assertThat(lines(run(input, steps("{'hash': {'columns': '*', 'buckets': 1000}}"))))
                .containsExactly("920|920|920", "6|541|983", "488|892|892", "?|?|?");
    }

    @Test
    void hashBucketsAreEvenlyFilled() {
        Batch input = batch(
                "n integer",
                IntStream.range(0, 4000).mapToObj(i -> Long.toString(1024L * i)).toList());
        Map<String, Long> sizes =
                lines(run(input, steps("{'hash': {'columns': 'n', 'buckets': 8, 'seed': 1}}"))).stream()
                        .collect(Collectors.groupingBy(bucket -> bucket, Collectors.counting()));
        assertThat(sizes).containsOnlyKeys("0", "1", "2", "3", "4", "5", "6", "7");
        assertThat(sizes.values()).allMatch(size -> Math.abs(size - 500) < 80);
    }

    @Test
    void differentValuesNeverGiveOneCross() {
        Batch input = batch("a string, b string, n integer", "x/y|z|1", "x|y/z|1", "x\\|/z|1", "||-2", "?|z|1");
        List<Step> steps = steps("""
                {'apply': {'columns': ['a', 'b'], 'expression': "replace(_, '/', '|')"}},
                {'cross': ['a', 'b', 'n']}, {'select': 'a_x_b_x_n'}""");
        assertThat(lines(run(input, steps))).containsExactly("x\\|y|z|1", "x|y\\|z|1", "x\\\\|\\|z|1", "||-2", "?");
    }

    @Test
    void rowChoosingSteps() {
        Batch input = batch("a integer, b double", "1|1", "2|?", "?|3", "4|0");
        assertThat(lines(run(input, steps("{'filter': 'a > 1'}")))).containsExactly("2|?", "4|0");
        assertThat(lines(run(input, steps("{'filter': 'NOT a / b > 1'}")))).containsExactly("1|1");
        assertThat(lines(run(input, steps("{'dropMissing': {'columns': ['b']}}"))))
                .containsExactly("1|1", "?|3", "4|0");
        assertThat(lines(run(input, steps("{'dropMissing': {}}, {'derive': {'a': 'NULL'}}, {'select': 'a'}"))))
                .containsExactly("?", "?");
        assertThat(run(input, steps("{'filter': 'false'}"))).isEmpty();
    }

    @Test
    void aSeedAlwaysSamplesTheSameRows() {
        Batch input = batch(
                "n integer", IntStream.range(0, 40).mapToObj(String::valueOf).toList());
        assertThat(String.join(" ", lines(run(input, steps("{'sample': {'fraction': 0.25, 'seed': 42}}")))))
                .isEqualTo("9 11 15 16 19 20 25 28 30 37 38 39");
    }

    @Test
    void theDeepestPipelineRuns() {
        List<Step> steps = new ArrayList<>();
        for (int i = 0; i < Graph.MAX_DEPTH / 2 - 2; i++) {
            steps.add(new Step.Derive(Map.of("x", "(x + x) * 0.5")));
        }
        steps.add(new Step.Filter("x > 1"));
        assertThat(lines(run(batch("x double", "1", "3"), steps))).containsExactly("3");
    }

    @Test
    void everyFormAgreesOnEdgeValues() {
        agree(new RandomExpressions(1).table(600), RandomExpressions.everyForm(), 0);
    }

    @Test
    void randomDoublesAreWrittenAndReadAlike() {
        Random random = new Random(6);
        List<String> values = IntStream.range(0, 6000)
                .mapToDouble(i -> i % 3 == 0
                        ? Double.longBitsToDouble(random.nextLong())
                        : i % 3 == 1 ? Math.scalb(1.0, i / 3 - 1000) : random.nextGaussian() * Math.pow(10, i % 25 - 6))
                .mapToObj(Cells::text)
                .toList();
        agree(batch("x double", values), List.of("CAST(x AS string)", "CAST(CAST(x AS string) AS double) = x"), 0);
    }

    @Test
    void everyLetterIsLoweredAlike() {
        List<String> letters = IntStream.range(0, Character.MAX_CODE_POINT)
                .filter(c -> Character.isUpperCase(c) || Character.isTitleCase(c))
                .mapToObj(Character::toString)
                .toList();
        agree(batch("s string", letters), List.of("lower(s)"), 0);
    }

    @Test
    void everyLetterIsRaisedAlike() {
        List<String> letters = IntStream.range(0, Character.MAX_CODE_POINT)
                .filter(c -> Character.isLowerCase(c) || Character.isTitleCase(c) || Character.toUpperCase(c) != c)
                .mapToObj(Character::toString)
                .toList();
        agree(batch("s string", letters), List.of("upper(s)"), 0);
    }

    @Test
    void randomExpressionsAgreeExactly() {
        RandomExpressions random = new RandomExpressions(2);
        agree(random.table(200), Stream.generate(random::exact).limit(400).toList(), 0);
    }

    @Test
    void randomTranscendentalsAgreeWithinFourUlp() {
        RandomExpressions random = new RandomExpressions(3);
        agree(
                random.table(200),
                Stream.generate(random::transcendental).limit(120).toList(),
                4);
    }

    @Test
    void randomFiltersKeepTheRowsWhereTheyAreTrue() {
        RandomExpressions random = new RandomExpressions(4);
        Batch input = random.table(100);
        List<List<String>> rows = Tables.cells(input);
        List<String> wrong = new ArrayList<>();
        Stream.generate(random::condition).limit(40).forEach(condition -> {
            List<List<String>> truth = Tables.evaluate(input, deriving(List.of(condition)));
            List<List<String>> expected = IntStream.range(0, rows.size())
                    .filter(row -> truth.get(row).contains("true"))
                    .mapToObj(rows::get)
                    .toList();
            if (!run(input, List.of(new Step.Filter(condition))).equals(expected)) {
                wrong.add(condition);
            }
        });
        assertThat(wrong).isEmpty();
    }

    /** Each line is an expression and its value in each row. */
    private void expect(Batch input, int ulps, String cases) {
        Map<String, List<String>> expected = new LinkedHashMap<>();
        cases.lines()
                .map(line -> line.split(" => ", 2))
                .forEach(line -> expected.put(line[0], List.of(line[1].split("\\|", -1))));
        compare(input, expected, ulps);
    }

    /** The reference is the in-JVM executor given one expression at a time, so that no node is shared. */
    private void agree(Batch input, List<String> expressions, int ulps) {
        Map<String, List<String>> expected = new LinkedHashMap<>();
        expressions.forEach(one -> expected.put(one, lines(Tables.evaluate(input, deriving(List.of(one))))));
        compare(input, expected, ulps);
    }

    private void compare(Batch input, Map<String, List<String>> expected, int ulps) {
        List<String> expressions = List.copyOf(expected.keySet());
        List<String> mismatches = new ArrayList<>();
        for (int from = 0; from < expressions.size(); from += 25) {
            compare(
                    input,
                    expressions.subList(from, Math.min(from + 25, expressions.size())),
                    expected,
                    ulps,
                    mismatches);
        }
        assertThat(mismatches.stream().collect(Collectors.joining("\n"))).isEmpty();
    }

    private void compare(
            Batch input, List<String> some, Map<String, List<String>> expected, int ulps, List<String> mismatches) {
        List<List<String>> actual;
        try {
            actual = run(input, deriving(some));
        } catch (RuntimeException | AssertionError e) {
            if (some.size() == 1) {
                mismatches.add(some.getFirst() + " threw " + e + " at "
                        + List.of(e.getStackTrace()).subList(0, 4));
            } else {
                int before = mismatches.size();
                some.forEach(one -> compare(input, List.of(one), expected, ulps, mismatches));
                if (mismatches.size() == before) {
                    mismatches.add("Together, " + some + " threw " + e);
                }
            }
            return;
        }
        assertThat(actual).hasSize(input.rows());
        List<String> rows = lines(Tables.cells(input));
        for (int i = 0; i < some.size(); i++) {
            int column = i;
            List<String> wanted = expected.getOrDefault(some.get(i), List.of());
            IntStream.range(0, input.rows())
                    .filter(row -> !close(actual.get(row).get(column), wanted.get(row), ulps))
                    .limit(2)
                    .forEach(row -> mismatches.add("%s gave [%s], not [%s], in %s"
                            .formatted(some.get(column), actual.get(row).get(column), wanted.get(row), rows.get(row))));
        }
    }

    private static boolean close(String actual, String expected, int ulps) {
        double wanted = Cells.parseDouble(expected);
        return actual.equals(expected)
                || (ulps > 0
                        && Double.isFinite(wanted)
                        && Math.abs(Cells.parseDouble(actual) - wanted) <= ulps * Math.ulp(wanted));
    }

    private static List<Step> deriving(List<String> expressions) {
        Map<String, String> columns = new LinkedHashMap<>();
        expressions.forEach(expression -> columns.put("e" + columns.size(), expression));
        return List.of(new Step.Derive(columns), new Step.Select(List.copyOf(columns.keySet())));
    }
}
