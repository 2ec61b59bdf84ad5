package dev.coppice.lib.pipeline;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.coppice.lib.pipeline.steps.Step;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Which of the rows that pass the steps are held out for validation. Its columns are those of the steps' output. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Holdout.None.class, name = "none"),
    @JsonSubTypes.Type(value = Holdout.All.class, name = "all"),
    @JsonSubTypes.Type(value = Holdout.Fraction.class, name = "fraction"),
    @JsonSubTypes.Type(value = Holdout.Where.class, name = "where"),
    @JsonSubTypes.Type(value = Holdout.Both.class, name = "both"),
    @JsonSubTypes.Type(value = Holdout.Hashed.class, name = "hashed"),
    @JsonSubTypes.Type(value = Holdout.Period.class, name = "period"),
    @JsonSubTypes.Type(value = Holdout.Only.class, name = "only")
})
public sealed interface Holdout {
    record None() implements Holdout {}

    record All() implements Holdout {}

    /** A share of the rows, or with {@code groupBy} a share of that column's values. */
    record Fraction(double fraction, long seed, @Nullable String groupBy) implements Holdout {}

    /** The rows for which the expression is true. */
    record Where(String expression) implements Holdout {}

    /**
     * The rows that another job held out too.
     *
     * @param otherSteps those that the other job's holdout follows
     * @param fileShift how much later these files came in the other job's snapshot
     */
    record Both(Holdout own, Holdout other, List<Step> otherSteps, int fileShift) implements Holdout {}

    /** From one number up to, but without, another. */
    record Range(long from, long to) {}

    /**
     * The rows whose hash lies in a range: a fold, or a stratified share. The hash is the one that {@link Fraction} takes the lowest of.
     *
     * @param byClass ranges of their own for some values of the {@code label}
     */
    record Hashed(
            long seed,
            @Nullable String groupBy,
            Range range,
            @Nullable String label,
            Map<String, Range> byClass) implements Holdout {}

    /** The rows of a period, by an integer or a timestamp. Those after it are dropped, so that only the past trains. */
    record Period(String column, Range range) implements Holdout {}

    /** Drops every row but those that another job, with its own steps, kept and held out. */
    record Only(Holdout other, List<Step> otherSteps) implements Holdout {}
}
