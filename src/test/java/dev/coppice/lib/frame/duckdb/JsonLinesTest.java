package dev.coppice.lib.frame.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import dev.coppice.lib.dataset.BadRows;
import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.dataset.Snapshot;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Backticks are JSON's quotes. */
class JsonLinesTest extends ReadingTestBase {
    JsonLinesTest(@TempDir Path temp) {
        super(temp);
    }

    private Snapshot lines(String text, String options) {
        return registerText(text.replace('`', '"'), options);
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "windows", "gzip", "zstd", "utf-16"})
    void keysAreColumnsHoweverTheFileIsSaved(String form) throws IOException {
        String text = """
                {`n`: 1, `x`: 1, `s`: `caf\\u00e9 \\`q\\`\\nz`, `zip`: `10001`, `at`: `2024-01-31T10:00:00+01:00`, `to`: {`city`: `Lima`}}

                {`to`: {`geo`: {`lat`: -1e-3}, `city`: null}, `x`: 2.5, `n`: -9223372036854775808, `ok`: true, `tags`: [1]}
                 {`to`: null, `x`: NaN, `s`: NaN, `none`: null, `at`: ``}
                {}""".replace('`', '"');
        write(
                "t",
                switch (form) {
                    case "windows" -> ("\ufeff" + text.replace("\n", "\r\n") + "\r\n").getBytes(UTF_8);
                    case "gzip" -> gzip(text);
                    case "zstd" -> Zstd.compress(text.getBytes(UTF_8));
                    case "utf-16" -> text.getBytes(StandardCharsets.UTF_16);
                    default -> text.getBytes(UTF_8);
                });
        Snapshot snapshot = register(form.equals("utf-16") ? "`csv`: {`encoding`: `utf-16`}" : "");

        assertThat(snapshot.format()).isEqualTo(FileFormat.JSONL);
        assertThat(types(snapshot))
                .isEqualTo("n:integer x:double s:string zip:string at:timestamp to.city:string to.geo.lat:double"
                        + " ok:boolean tags:unsupported none:string");
        assertThat(rows(snapshot))
                .containsExactly(
                        "1|1|caf\u00e9 \"q\"\nz|10001|2024-01-31T09:00:00|Lima|~|~|~",
                        "-9223372036854775808|2.5|~|~|~|~|-0.001|true|~",
                        "~|~|~|~|~|~|~|~|~",
                        "~|~|~|~|~|~|~|~|~");
        assertThat(snapshot.rows()).isEqualTo(4);
        assertThat(snapshot.warnings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            1, `2`, `NA`, ``;                 ;                              integer;   1 2 ~ ~;
            1, `2.5`;                         ;                              double;    1 2.5;
            true, `FALSE`;                    ;                              boolean;   true false;
            1, 2, `-`;                        `csv`: {`nullValues`: [`-`]};  integer;   1 2 ~;
            1.5, -999;                        `csv`: {`nullValues`: [`-999`]}; double;  1.5 ~;
            `a`, `b`, 7.0;                    ;                              string;    a b 7;  'a' (line 1 of
            true, `maybe`;                    ;                              string;    true maybe; neither true nor false
            1, 12345678901234567890123;       ;                              string;    1 12345678901234567890123; too long
            0.5, 9007199254740993;            ;                              string;    0.5 9007199254740993; too long
            `US`, `NA`;                       ;                              string;    US NA; stay text
            `007`, 8;                         `types`: {`v`: `integer`};     integer;   7 8;
            `31/01/2024`;                     `csv`: {`dateFormat`: `%d/%m/%Y`}; timestamp; 2024-01-31T00:00:00;
            [1,{`a`:2}], {`b`:[]}, 3;         `types`: {`v`: `string`};      string;    [1,{`a`:2}] {`b`:[]} 3;
            """)
    void aColumnGetsTheNarrowestTypeThatChangesNoValue(
            String values, String options, String type, String expected, String warning) {
        Snapshot snapshot = lines(
                Stream.of(values.split(", "))
                        .map(value -> "{`v`: " + value + "}\n")
                        .collect(Collectors.joining()),
                requireNonNullElse(options, ""));

        assertThat(types(snapshot)).isEqualTo("v:" + type);
        assertThat(String.join(" ", rows(snapshot))).isEqualTo(expected.replace('`', '"'));
        assertThat(snapshot.warnings()).hasSize(warning == null ? 0 : 1).allMatch(each -> each.contains(warning));
    }

    @Test
    void numbersWithAStrayValueAreInDoubt() {
        Snapshot snapshot = lines("{`v`: 1}\n{`v`: 2}\n\n{`v`: `$5`}\n", "");

        assertThatThrownBy(() -> rows(snapshot))
                .hasMessageContaining("in doubt")
                .hasMessageContaining("'$5' (line 4 of");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            {`n`: 2, `s`: {`a`: 2};         it ends before its JSON object does
            {`n`: 2,};                      it is not valid JSON near byte 9
            {`n`: 2} {`n`: 3};              more follows its JSON object
            [2];                            it is not a JSON object
            {`n`: 2, `n`: 3};               the key 'n' stands twice
            {`n`: 2.5};                     column 'n' holds '2.5', which is not exactly of type integer
            {`n`: [2]};                     column 'n' holds '[2]'
            {`s`: 5};                       's' holds '5' where other lines have an object
            {`s`: {`a`: `\\ud800`}};       column 's.a' is not UTF-8 text
            """)
    void aBadLineIsNamedOrSkipped(String bad, String reason) {
        String text = "{`n`: 1, `s`: {`a`: `x`}}\n\n" + bad + "\n{`n`: 4, `s`: `NA`}\n";
        String types = "`types`: {`n`: `integer`}";

        assertThatThrownBy(() -> rows(lines(text, types))).hasMessageContaining(": line 3: " + reason);
        Read read = read(lines(text, types + ", `csv`: {`onBadRow`: `skip`}"), List.of("n", "s.a"), 1);
        assertThat(read.rows()).containsExactly("1|x", "4|~");
        assertThat(read.numbers()).containsExactly(0L, 2L);
        assertThat(read.bad().samples())
                .singleElement()
                .extracting(BadRows.Sample::line)
                .isEqualTo(3L);
    }

    @Test
    void workersShareAFileAndFindALateKey() {
        int count = 40_000;
        Snapshot snapshot = lines(
                IntStream.range(0, count)
                        .mapToObj(i -> i % 9000 == 5
                                ? "{broken\n\n"
                                : "{`n`: %d, `pad`: `%s`%s}\n"
                                        .formatted(i, "x".repeat(60), i == count - 1 ? ", `late`: 0.5" : ""))
                        .collect(Collectors.joining()),
                "`csv`: {`onBadRow`: `skip`}");

        assertThat(snapshot.warnings()).singleElement().asString().contains("5 bad rows", "line 6");
        assertThat(splits(snapshot, 3)).hasSize(3);
        Read shared = read(snapshot, List.of("n", "late"), 3);
        assertThat(shared).isEqualTo(stream(snapshot, List.of("n", "late"), 1));
        assertThat(shared.rows()).hasSize(count - 5).endsWith("39999|0.5");
        assertThat(shared.numbers()).endsWith(39_999L);
    }

    @Test
    void filesAreUnitedByTheirKeys() {
        write("k=1/a", "{\"Old\": 1, \"s\": null, \"s.b\": 1}");
        write("k=2/b", "{\"n\": 2.5, \"s\": {\"a\": true, \"b\": 2}}");
        Snapshot snapshot = register("`rename`: {`old`: `n`}");

        assertThat(types(snapshot)).isEqualTo("n:double s.a:boolean s.b:integer k:integer");
        assertThat(rows(snapshot)).containsExactly("1|~|1|1", "2.5|true|2|2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            {~  `a`: 1~};                    ;                         not with one row's object on each line
            {`a`: {`0`: 1}, `b`: {`0`: 2}};  ;                         not with one row's object on each line
            {`a`: 1,~`b`: 2};                ;                         line 1: it ends before its JSON object does
            {`a`: 1};                        `csv`: {`header`: true};  whose only csv options are
            {`a`: 1};                        `types`: {`b`: `double`}; Unknown column 'b'
            """)
    void otherJsonIsRefused(String text, String options, String message) {
        assertThatThrownBy(() -> lines(text.replace('~', '\n'), requireNonNullElse(options, "")))
                .hasMessageContaining(message);
    }

    @Test
    void keysThatAreDataAreRefusedUnlessTheirObjectIsAString() {
        String text = IntStream.rangeClosed(0, 10_000)
                .mapToObj("{`m`: {`k%d`: 1}}\n"::formatted)
                .collect(Collectors.joining());

        assertThatThrownBy(() -> lines(text, "")).hasMessageContaining("If the keys of an object are data");
        assertThat(types(lines(text, "`types`: {`m`: `string`}"))).isEqualTo("m:string");
    }
}
