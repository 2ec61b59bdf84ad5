package dev.coppice.lib.pipeline.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RegexTest {
    @ParameterizedTest
    @CsvSource(delimiterString = " => ", textBlock = """
            (?i)a => a flag, at its character 1
            é(?=b) => a lookahead or lookbehind, at its character 2
            (?<n>a) => a named or atomic group
            (a)\\1 => a backreference, at its character 4
            \\ba => a word boundary
            \\p{L} => a Unicode class
            \\x41 => the escape \\x
            [[:alpha:]] => a POSIX class
            [z-a] => a range that does not run
            [\\d-x] => a range that does not run
            [^\\s\\S] => an empty class
            [a => a '[' that is never closed
            (a => a '(' that is never closed
            a) => a ')' that closes nothing
            a| => an empty group or alternative
            a++ => a possessive repetition
            a** => a '*' that repeats nothing
            a{,2} => a '{' that is no count
            a{3,2} => a count whose end
            (?:a*)* => a repetition of what can match the empty string
            (a|b)+ => a repetition of the group that is extracted
            (?:a{30}){30} => more than 500 characters and operators
            a\\ => a backslash at its end
            """)
    void whatEnginesReadDifferentlyIsRefusedByName(String pattern, String message) {
        assertThatThrownBy(() -> new Regex(pattern, null))
                .isInstanceOf(ExpressionException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aGroupMustExist() {
        assertThatThrownBy(() -> new Regex("(a)(?:b)", 2L))
                .hasMessage("the pattern has no group 2. Give one from 0, the whole match, to 1.");
    }

    /** A backtracking engine would never finish the first, and would overflow its stack on the second. */
    @Test
    void noTextCausesBacktracking() {
        String text = "a".repeat(200_000);
        assertThat(new Regex("(?:a+)+b", null).extract(text)).isEmpty();
        assertThat(new Regex("^(?:a|aa)*(a)$", null).extract(text)).isEqualTo("a");
    }

    @Test
    void cudfIsGivenOnlyListedAsciiCharacters() {
        assertThat(new Regex("^[a-c]{1,2}?(.)$", null).forCudf())
                .contains("\\A[\\x61\\x62\\x63](?:[\\x61\\x62\\x63])??([^\\x0a])\\Z");
        assertThat(new Regex("[^é]", null).forCudf()).isEmpty();
    }
}
