package dev.coppice.service.schedules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.lib.error.CoppiceException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CronTimesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 3 * * MON     | UTC          | 2027-01-01T00:00:00Z     | 2027-01-04T03:00:00Z
            0 3 * * 1       | UTC          | 2027-01-04T03:00:00Z     | 2027-01-11T03:00:00Z
            0 3 * * 7       | UTC          | 2027-01-01T00:00:00Z     | 2027-01-03T03:00:00Z
            0 3 * * sun-tue | UTC          | 2027-01-01T00:00:00Z     | 2027-01-03T03:00:00Z
            */15 * * * *    | UTC          | 2027-01-01T00:14:59.999Z | 2027-01-01T00:15:00Z
            0 0 29 FEB *    | UTC          | 2027-01-01T00:00:00Z     | 2028-02-29T00:00:00Z
            0 0 13 * FRI    | UTC          | 2027-01-09T00:00:00Z     | 2027-01-13T00:00:00Z
            0 3 * * *       | Asia/Kolkata | 2027-01-01T00:00:00Z     | 2027-01-01T21:30:00Z
            30 2 * * *      | Europe/Paris | 2027-03-27T12:00:00Z     | 2027-03-28T01:00:00Z
            30 2 * * *      | Europe/Paris | 2027-03-28T01:00:00Z     | 2027-03-29T00:30:00Z
            30 2 * * *      | Europe/Paris | 2027-10-30T12:00:00Z     | 2027-10-31T00:30:00Z
            30 2 * * *      | Europe/Paris | 2027-10-31T01:10:00Z     | 2027-11-01T01:30:00Z
            """)
    void givesTheNextMoment(String cron, String zone, Instant from, Instant next) {
        assertThat(new CronTimes(cron, zone).after(from)).isEqualTo(next);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            0 3 * *     | UTC   | 'cron' must have five fields
            0 0 3 * * * | UTC   | 'cron' must have five fields
            60 3 * * *  | UTC   | Cannot use '60 3 * * *' as 'cron'
            */0 3 * * * | UTC   | Cannot use '*/0 3 * * *' as 'cron'
            0 3 * * XYZ | UTC   | Cannot use '0 3 * * XYZ' as 'cron'
            0 0 30 2 *  | UTC   | that day never comes
            0 3 * * *   | Paris | 'timeZone' must be
            """)
    void refusesByName(String cron, String zone, String message) {
        assertThatThrownBy(() -> new CronTimes(cron, zone).after(Instant.EPOCH))
                .isInstanceOf(CoppiceException.class)
                .hasMessageContaining(message);
    }

    /** A field, and the values that crontab(5) gives it. */
    private record Field(String text, Set<Integer> values) {
        static Field random(Random random, int least, int most) {
            // Every month has the days up to 28, so the search ends.
            int last = most == 31 ? 28 : most;
            int from = random.nextInt(least, last);
            int to = random.nextInt(from + 1, last + 1);
            int step = random.nextInt(2, 5);
            return switch (random.nextInt(7)) {
                case 0 -> new Field("" + to, Set.of(to));
                case 1 -> new Field(from + "," + to, Set.of(from, to));
                case 2 -> range(from + "-" + to, from, to, 1);
                case 3 -> range(from + "-" + to + "/" + step, from, to, step);
                case 4 -> range("*/" + step, least, most, step);
                default -> range("*", least, most, 1);
            };
        }

        static Field range(String text, int from, int to, int step) {
            return new Field(
                    text,
                    new TreeSet<>(IntStream.iterate(from, value -> value <= to, value -> value + step)
                            .boxed()
                            .toList()));
        }
    }

    @Test
    void agreesWithASearchOfEveryMinute() {
        Random random = new Random(1);
        List<String> wrong = new ArrayList<>();
        for (int trial = 0; trial < 1000; trial++) {
            List<Field> fields = List.of(
                    Field.random(random, 0, 59),
                    Field.random(random, 0, 23),
                    Field.random(random, 1, 31),
                    Field.random(random, 1, 12),
                    Field.random(random, 0, 7));
            String cron = String.join(" ", fields.stream().map(Field::text).toList());
            Instant from = Instant.parse("2027-01-01T00:00:00Z").plusSeconds(random.nextInt(40_000_000));
            if (!new CronTimes(cron, "UTC").after(from).equals(search(fields, from))) {
                wrong.add(cron + " after " + from);
            }
        }
        assertThat(wrong).isEmpty();
    }

    private static Instant search(List<Field> fields, Instant from) {
        boolean either =
                !fields.get(2).text().equals("*") && !fields.get(4).text().equals("*");
        for (LocalDate day = LocalDate.ofInstant(from, ZoneOffset.UTC); ; day = day.plusDays(1)) {
            int weekday = day.getDayOfWeek().getValue();
            boolean byDate = fields.get(2).values().contains(day.getDayOfMonth());
            boolean byWeekday = fields.get(4).values().contains(weekday)
                    || fields.get(4).values().contains(weekday % 7);
            if (fields.get(3).values().contains(day.getMonthValue())
                    && (either ? byDate || byWeekday : byDate && byWeekday)) {
                for (int minute = 0; minute < 1440; minute++) {
                    Instant moment = day.atTime(minute / 60, minute % 60).toInstant(ZoneOffset.UTC);
                    if (fields.get(0).values().contains(minute % 60)
                            && fields.get(1).values().contains(minute / 60)
                            && moment.isAfter(from)) {
                        return moment;
                    }
                }
            }
        }
    }
}
