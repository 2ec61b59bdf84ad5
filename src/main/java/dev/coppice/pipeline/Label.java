package dev.coppice.pipeline;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The column to learn. A class's code is its index, and a value that is none of the classes is missing. */
public record Label(String column, @Nullable List<String> classes) {
    public Label {
        classes = classes == null ? null : List.copyOf(classes);
    }
}
