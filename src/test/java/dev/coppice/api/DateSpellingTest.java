package dev.coppice.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DateSpellingTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            %d/%m/%Y          | 1/2/2024               | 2024-02-01T00:00
            %m/%d/%Y          | 01/02/2024 9:05        | 2024-01-02T09:05
            %m/%d/%y          | 12/31/69 12:30:05 am   | 1969-12-31T00:30:05
            %d.%m.%Y          | 31.12.2024 23:59:59.25 | 2024-12-31T23:59:59.250
            %b %d, %Y         | DEC 3, 2024            | 2024-12-03T00:00
            %Y%m%d%H%M        | 202401020304           | 2024-01-02T03:04
            %d/%m/%Y          | 31/02/2024             | 31/02/2024
            %d/%m/%Y          | 1/2/24                 | 1/2/24
            %d/%m/%Y %I:%M    | 1/2/2024 3:04          | 1/2/2024 3:04
            %d/%m/%Y          | 2024-02-01             | 2024-02-01
            """)
    void readsWhatFitsAndLeavesTheRest(String pattern, String text, String expected) {
        assertThat(new DateSpelling(pattern).toIso(text)).isEqualTo(expected);
    }

    @Test
    void namesAPartThatItLacks() {
        assertThatThrownBy(() -> new DateSpelling("%Y-%j")).hasMessageStartingWith("Cannot use '%j' in 'dateFormat'");
    }
}
