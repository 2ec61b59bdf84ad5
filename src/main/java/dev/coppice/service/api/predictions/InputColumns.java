package dev.coppice.service.api.predictions;

import static dev.coppice.lib.error.CoppiceException.invalidData;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.model.Model;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Binds the columns that a caller sends to a model's inputs, by name. */
public final class InputColumns {
    private InputColumns() {}

    /**
     * For each name, its position among the inputs, or -1 for a column that the model does not need.
     *
     * @param place completes "absent from ..."
     */
    public static int[] bind(Model model, List<String> names, String place) {
        int[] positions = model.inputs().positions(names);
        boolean[] seen = new boolean[model.inputs().accepted().size()];
        int found = 0;
        for (int position : positions) {
            if (position >= 0 && seen[position]) {
                throw twice(model, position, place);
            }
            if (position >= 0) {
                seen[position] = true;
                found++;
            }
        }
        if (found < seen.length) {
            List<String> inputs = model.inputs().accepted().names();
            throw absent(
                    IntStream.range(0, seen.length)
                            .filter(i -> !seen[i])
                            .mapToObj(inputs::get)
                            .toList(),
                    place);
        }
        return positions;
    }

    static CoppiceException absent(List<String> columns, String place) {
        String names = columns.stream().limit(20).collect(Collectors.joining("', '", "'", "'"));
        return new CoppiceException(
                ErrorCode.UNKNOWN_COLUMN,
                "The model needs %s%s, absent from %s. Send every input, with null for a missing value."
                        .formatted(names, columns.size() > 20 ? " and more" : "", place));
    }

    static CoppiceException twice(Model model, int position, String place) {
        return invalidData("Column '%s' stands twice in %s. Send it once."
                .formatted(model.inputs().accepted().columns().get(position).name(), place));
    }
}
