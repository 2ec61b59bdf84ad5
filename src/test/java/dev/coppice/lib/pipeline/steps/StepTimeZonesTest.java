package dev.coppice.lib.pipeline.steps;

import static dev.coppice.lib.pipeline.Tables.batch;
import static dev.coppice.lib.pipeline.Tables.evaluate;
import static dev.coppice.lib.pipeline.Tables.lines;
import static dev.coppice.lib.pipeline.Tables.steps;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.lib.json.Json;
import dev.coppice.lib.pipeline.expression.TimeZoneRules;
import dev.coppice.lib.table.Batch;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class StepTimeZonesTest {
    private static final Batch SUMMER = batch("t timestamp", "2030-07-01 12:00");

    @Test
    void aJobStoresTheRulesOfEachZoneWithItsStep() {
        List<Step> asked = List.of(
                new Step.Derive(Map.of("local", "t at time zone 'Asia/Tokyo'")),
                new Step.Apply(List.of("t"), "FROM_UTC_TIMESTAMP(_, 'Europe/Paris')"),
                new Step.Filter("hour(to_utc_timestamp(t, 'Europe/Paris')) = 12"),
                new Step.Filter("'Japan' <> 'zone'"));
        List<Step> pinned = StepTimeZones.pin(asked);
        assertThat(pinned.stream()
                        .map(step -> List.copyOf(StepTimeZones.write(step).keySet())))
                .containsExactly(List.of("Asia/Tokyo"), List.of("Europe/Paris"), List.of("Europe/Paris"), List.of());
        assertThat(Json.read(Json.write(pinned), Step[].class)).containsExactlyElementsOf(pinned);
        assertThat(pinned.stream().map(StepTimeZones::unpinned)).isEqualTo(asked);
        assertThat(lines(evaluate(SUMMER, pinned))).containsExactly("2030-07-01T14:00:00|2030-07-01T21:00:00");
    }

    /** These rules are not Java's, as those of a model are not once a law has changed. They are also the stored form. */
    @Test
    void storedRulesAreUsedInPlaceOfJavas() {
        List<Step> stored = steps("""
                {'apply': {'columns': 't', 'expression': "_ AT TIME ZONE 'Asia/Tokyo'"}, 'timeZones': {'Asia/Tokyo':
                 '0 946684800 3600;MARCH 25 SUNDAY 01:00 false UTC 3600 3600 7200;OCTOBER 25 SUNDAY 01:00 false UTC 3600 7200 3600'}}""");
        assertThat(lines(evaluate(SUMMER, StepTimeZones.pin(stored)))).containsExactly("2030-07-01T14:00:00");
    }

    @Test
    void everyZoneOfThisJvmCanBeStored() {
        List<Long> seconds =
                LongStream.range(-6, 30).mapToObj(i -> i * i * i * 3_333_333).toList();
        Batch input = batch("t integer", seconds.stream().map(String::valueOf).toList());
        for (String name : ZoneId.getAvailableZoneIds()) {
            Step offset = new Step.Apply(
                    List.of("t"),
                    "CAST(CAST(_ AS timestamp) AT TIME ZONE 'UTC' AS integer) - _",
                    Map.of("UTC", TimeZoneRules.current(name)));
            assertThat(lines(evaluate(input, List.of(offset))))
                    .as(name)
                    .isEqualTo(seconds.stream()
                            .map(second -> ZoneId.of(name).getRules().getOffset(Instant.ofEpochSecond(second)))
                            .map(each -> Integer.toString(each.getTotalSeconds()))
                            .toList());
        }
    }

    @Test
    void badZonesAndRulesAreRefused() {
        assertThatThrownBy(() -> evaluate(SUMMER, List.of(new Step.Filter("t AT TIME ZONE 'Europe/Pari' > t"))))
                .hasMessage(
                        "Cannot compile steps[0].filter: there is no time zone 'Europe/Pari'. Did you mean 'Europe/Paris'?");
        assertThatThrownBy(() -> evaluate(SUMMER, List.of(new Step.Filter("from_utc_timestamp(t, 'U' || 'TC') > t"))))
                .hasMessageContaining("a time zone in single quotes");
        for (String rules : List.of("", "x", "0 5", "99999", "0 5 1 5 2", "0;MARCH", "0 1 1;MARCH 0")) {
            assertThatThrownBy(() -> steps("{'filter': 'true', 'timeZones': {'UTC': '" + rules + "'}}"))
                    .hasMessageStartingWith("Cannot read steps[0].timeZones: it is written by jobs.");
        }
    }
}
