package dev.coppice.model;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.forest.Link;
import dev.coppice.forest.Output;
import dev.coppice.spec.Objectives;
import dev.coppice.table.ColumnType;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a model's numbers stand for. */
public final class Outcomes {
    private static final double USUAL_THRESHOLD = 0.5;

    private Outcomes() {}

    public static Objectives.Kind kind(Model model) {
        Classes classes = model.manifest().classes();
        if (classes != null) {
            return classes.positive() == null ? Objectives.Kind.MULTICLASS : Objectives.Kind.BINARY;
        }
        return switch (link(model)) {
            case SOFTMAX -> Objectives.Kind.MULTICLASS;
            case SIGMOID ->
                model.predictor().objective().startsWith("binary")
                        ? Objectives.Kind.BINARY
                        : Objectives.Kind.REGRESSION;
            default -> Objectives.Kind.REGRESSION;
        };
    }

    /** The probability from which a binary model labels a row positive. */
    public static double threshold(@Nullable Classes classes) {
        return requireNonNullElse(classes == null ? null : classes.threshold(), USUAL_THRESHOLD);
    }

    /** A classifier's classes. An imported one knows only their numbers, which a label of this type then holds. */
    public static @Nullable Classes classes(Model model, ColumnType label) {
        Objectives.Kind kind = kind(model);
        if (kind == Objectives.Kind.REGRESSION || model.manifest().classes() != null) {
            return model.manifest().classes();
        }
        List<String> names = IntStream.range(0, Math.max(2, model.width(Output.VALUE)))
                .mapToObj(code ->
                        label == ColumnType.BOOLEAN && code < 2 ? String.valueOf(code == 1) : String.valueOf(code))
                .toList();
        return kind == Objectives.Kind.BINARY
                ? new Classes(label, names, names.getLast(), USUAL_THRESHOLD)
                : new Classes(label, names, null, null);
    }

    /** What was really computed when {@code asked} was: a random forest's margins are its probabilities already. */
    public static Output computed(Model model, Output asked) {
        return link(model) == Link.Kind.IDENTITY ? Output.VALUE : asked;
    }

    private static Link.Kind link(Model model) {
        return model.forest()
                .map(forest -> forest.link(Output.VALUE))
                .orElse(Link.IDENTITY)
                .kind();
    }
}
