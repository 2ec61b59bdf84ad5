package dev.coppice.service.api.datasets;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.error.Problem;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Problem} with one step of a request, and its place in a form that an editor can use.
 *
 * @param step its index
 * @param pointer a JSON Pointer into the request, to the innermost value that is known to be at fault
 * @param line with {@code character}, where a syntax error stands in that value; both count from 1
 */
public record StepProblem(
        String type,
        String title,
        int status,
        String code,
        String detail,
        int step,
        String pointer,
        @Nullable Integer line,
        @Nullable Integer character) {
    /** Every message about a step has its place, as in {@code steps[2].clip.min}. */
    private static final Pattern PLACE =
            Pattern.compile("(?:^Cannot \\w+|^In|' in| of|^Cannot use) steps\\[(\\d{1,9})]");

    private static final Pattern NAMED = Pattern.compile("(?s)^(?:Unknown \\w+|No column matches) '(.*?)' in ");
    private static final Pattern POSITION = Pattern.compile("' at character (\\d{1,9})(?: of line (\\d{1,9}))?\\. ");

    /** Empty if the problem is with no step of this request. */
    public static Optional<StepProblem> of(Problem problem, JsonNode request) {
        String detail = problem.detail();
        Matcher place = PLACE.matcher(detail);
        // A saved pipeline's steps are counted on their own.
        if (detail.startsWith("Cannot apply the pipeline") || !place.find()) {
            return Optional.empty();
        }
        int step = Integer.parseInt(place.group(1));
        JsonPointer pointer = JsonPointer.compile("/steps/" + step);
        for (int at = place.end(); ; ) {
            String field = fieldAt(detail, at, request.at(pointer));
            if (field == null) {
                break;
            }
            pointer = pointer.appendProperty(field);
            at += 1 + field.length();
        }
        Matcher named = NAMED.matcher(detail);
        if (named.find()) {
            pointer = find(named.group(1), request, pointer).orElse(pointer);
        }
        Matcher position = POSITION.matcher(detail);
        boolean placed = position.find();
        if (request.at(pointer).has("expression") && (placed || problem.code().equals("invalid_expression"))) {
            pointer = pointer.appendProperty("expression");
        }
        return Optional.of(new StepProblem(
                problem.type(),
                problem.title(),
                problem.status(),
                problem.code(),
                detail,
                step,
                pointer.toString(),
                placed ? Integer.valueOf(position.group(2) == null ? "1" : position.group(2)) : null,
                placed ? Integer.valueOf(position.group(1)) : null));
    }

    /** The longest of an object's fields that the place goes on with. A column's name may itself hold a dot. */
    private static @Nullable String fieldAt(String detail, int at, JsonNode object) {
        return object.propertyStream()
                .map(Map.Entry::getKey)
                .filter(field -> detail.startsWith("." + field, at))
                .filter(field -> {
                    int end = at + 1 + field.length();
                    return end == detail.length() || ".: ".indexOf(detail.charAt(end)) >= 0;
                })
                .max(Comparator.comparingInt(String::length))
                .orElse(null);
    }

    /** The first key or string at or below a place that is this name. */
    private static Optional<JsonPointer> find(String name, JsonNode request, JsonPointer place) {
        JsonNode node = request.at(place);
        if (node.has(name)) {
            return Optional.of(place.appendProperty(name));
        }
        for (int i = 0; node.isArray() && i < node.size(); i++) {
            if (name.equals(node.get(i).textValue())) {
                return Optional.of(place.appendIndex(i));
            }
        }
        return name.equals(node.textValue())
                ? Optional.of(place)
                : node.propertyStream()
                        .flatMap(field -> find(name, request, place.appendProperty(field.getKey())).stream())
                        .findFirst();
    }
}
