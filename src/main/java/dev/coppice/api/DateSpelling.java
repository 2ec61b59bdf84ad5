package dev.coppice.api;

import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.format.SignStyle;
import java.time.format.TextStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The option {@code dateFormat}, read as a dataset reads it: a {@code strptime} pattern, after which a time may follow. */
final class DateSpelling {
    private static final Pattern PART = Pattern.compile("%-?(.?)|[^%]+", Pattern.DOTALL);
    private static final List<String> TIMES =
            List.of("", " %H:%M:%S", " %H:%M", " %H:%M:%S.%f", " %I:%M:%S %p", " %I:%M %p");

    private final List<DateTimeFormatter> forms;

    DateSpelling(String pattern) {
        forms = (pattern.matches("(?s).*%-?[HI].*") ? Stream.of("") : TIMES.stream())
                .map(time -> translate(pattern + time))
                .toList();
    }

    private static DateTimeFormatter translate(String pattern) {
        DateTimeFormatterBuilder form = new DateTimeFormatterBuilder().parseCaseInsensitive();
        for (Matcher part = PART.matcher(pattern); part.find(); ) {
            switch (part.group(1)) {
                case null -> form.appendLiteral(part.group());
                case "Y" -> form.appendValue(ChronoField.YEAR, 4);
                case "y" -> form.appendValueReduced(ChronoField.YEAR, 2, 2, 1969);
                case "m" -> digits(form, ChronoField.MONTH_OF_YEAR, pattern, part);
                case "d" -> digits(form, ChronoField.DAY_OF_MONTH, pattern, part);
                case "H" -> digits(form, ChronoField.HOUR_OF_DAY, pattern, part);
                case "I" -> digits(form, ChronoField.CLOCK_HOUR_OF_AMPM, pattern, part);
                case "M" -> digits(form, ChronoField.MINUTE_OF_HOUR, pattern, part);
                case "S" -> digits(form, ChronoField.SECOND_OF_MINUTE, pattern, part);
                case "f" -> form.appendFraction(ChronoField.MICRO_OF_SECOND, 1, 6, false);
                case "b" -> form.appendText(ChronoField.MONTH_OF_YEAR, TextStyle.SHORT);
                case "B" -> form.appendText(ChronoField.MONTH_OF_YEAR, TextStyle.FULL);
                case "p" -> form.appendText(ChronoField.AMPM_OF_DAY);
                default ->
                    throw Requests.invalid(
                            "Cannot use '%s' in 'dateFormat' here. Use %%Y %%y %%m %%b %%B %%d %%H %%I %%p %%M %%S %%f, or send ISO 8601."
                                    .formatted(part.group()));
            }
        }
        return form.toFormatter(Locale.ENGLISH).withResolverStyle(ResolverStyle.STRICT);
    }

    /** A leading zero may be left out, unless it is all that parts this number from the next. */
    private static void digits(DateTimeFormatterBuilder form, ChronoField field, String pattern, Matcher part) {
        form.appendValue(field, pattern.startsWith("%", part.end()) ? 2 : 1, 2, SignStyle.NOT_NEGATIVE);
    }

    /** The same time in ISO form, or the text itself if it does not fit. */
    String toIso(String text) {
        for (DateTimeFormatter form : forms) {
            ParsePosition end = new ParsePosition(0);
            if (form.parseUnresolved(text, end) != null && end.getIndex() == text.length()) {
                return resolve(form, text);
            }
        }
        return text;
    }

    private static String resolve(DateTimeFormatter form, String text) {
        try {
            TemporalAccessor parsed = form.parse(text);
            boolean timed = Stream.of(ChronoField.HOUR_OF_AMPM, ChronoField.MINUTE_OF_HOUR)
                    .anyMatch(parsed::isSupported);
            return LocalDate.from(parsed)
                    .atTime(timed ? LocalTime.from(parsed) : LocalTime.MIDNIGHT)
                    .toString();
        } catch (DateTimeException _) {
            return text;
        }
    }
}
