package dev.coppice.service.api;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.error.Problem;
import dev.coppice.service.api.datasets.StepProblem;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the part of a request that a problem is about. Every message names the field or quotes its value, so reading the
 * message serves all checks at once, those of the driver too.
 */
final class FieldPointers {
    private static final String PATH = "[a-zA-Z]\\w{0,63}(?:\\.\\w{1,64}|\\[\\d{1,9}]){0,8}";

    /** As in "Unknown column 'fair' in label". The quoted name is the user's, and may be that of another field. */
    private static final Pattern PLACE = Pattern.compile("(?s)^(?:Unknown|No column) [^']*'.+?' in '?(" + PATH + ")");

    private static final Pattern MISSING = Pattern.compile("^'(" + PATH + ")' is required");
    private static final Pattern DOTTED = Pattern.compile("\\b[a-z]\\w{0,63}(?:\\.\\w{1,64}|\\[\\d{1,9}]){1,8}");
    private static final Pattern QUOTED = Pattern.compile("(?<!\\w)'([^']+)'");
    private static final Pattern ADVICE = Pattern.compile("Did you mean '|Known: ");
    private static final Pattern CONSENT = Pattern.compile("set '((?:\\w+\\.)?allowNew\\w+)'");
    private static final Pattern UNFIT_ROWS = Pattern.compile("the model's inputs|reading is in doubt");
    private static final Set<Integer> ABOUT_THE_REQUEST = Set.of(400, 403, 404, 409, 413);

    private final JsonNode request;

    /** The request, and those that it holds: a schedule's job, and the training of a tuning or a sweep. */
    private final List<JsonPointer> roots;

    private FieldPointers(JsonNode request) {
        this.request = request;
        roots = Stream.of("", "/job", "/train", "/job/train")
                .map(JsonPointer::compile)
                .filter(root -> request.at(root).isObject())
                .toList();
    }

    static Optional<JsonPointer> of(Problem problem, JsonNode request) {
        return request.isObject() && ABOUT_THE_REQUEST.contains(problem.status())
                ? new FieldPointers(request).find(problem)
                : Optional.empty();
    }

    private Optional<JsonPointer> find(Problem problem) {
        String detail = ADVICE.split(problem.detail(), 2)[0].replace("Cannot schedule 'job'. ", "");
        List<String> quoted = matches(QUOTED, detail, 1).toList();
        return step(problem)
                .or(() -> matches(PLACE, detail, 1)
                        .flatMap(this::sent)
                        .findFirst()
                        .map(place -> within(place, quoted.getFirst())))
                .or(() -> matches(MISSING, detail, 1).map(this::missing).findFirst())
                .or(() -> quoted.stream()
                        .limit(1)
                        .flatMap(text -> Stream.concat(sent(text), holder(text, detail).stream()))
                        .findFirst())
                .or(() -> Stream.concat(matches(DOTTED, detail, 0), quoted.stream())
                        .flatMap(this::sent)
                        .findFirst())
                .or(() -> matches(CONSENT, detail, 1).map(this::missing).findFirst())
                .or(() -> matches(UNFIT_ROWS, detail, 0)
                        .flatMap(_ -> sent("dataset"))
                        .findFirst())
                .or(() -> uriIn(detail));
    }

    /** A message gives a URI without quotes. Of two that begin alike, it is about the longer. */
    private Optional<JsonPointer> uriIn(String detail) {
        JsonNode uris = request.path("uris");
        return IntStream.range(0, uris.size())
                .boxed()
                .filter(i ->
                        uris.path(i).isTextual() && detail.contains(uris.get(i).asText()))
                .max(Comparator.comparingInt(i -> uris.get(i).asText().length()))
                .map(i -> pointer("uris").appendIndex(i));
    }

    private Optional<JsonPointer> step(Problem problem) {
        return roots.stream()
                .filter(root -> request.at(root).has("steps"))
                .flatMap(root -> StepProblem.of(problem, request.at(root)).stream()
                        .map(step -> root.append(JsonPointer.compile(step.pointer()))))
                .findFirst();
    }

    private static Stream<String> matches(Pattern pattern, String text, int group) {
        return pattern.matcher(text).results().map((MatchResult match) -> match.group(group));
    }

    private static JsonPointer pointer(String path) {
        return JsonPointer.compile("/" + path.replace("]", "").replaceAll("[.\\[]", "/"));
    }

    /** Where the request has a field with that path. */
    private Stream<JsonPointer> sent(String path) {
        return roots.stream()
                .map(root -> root.append(
                        request.at(root).has(path) ? JsonPointer.empty().appendProperty(path) : pointer(path)))
                .filter(place -> !request.at(place).isMissingNode());
    }

    /** The key or the item of that place that has this text, or else the place. */
    private JsonPointer within(JsonPointer place, String text) {
        List<JsonPointer> places = new ArrayList<>();
        collect(request.at(place), place, text, places);
        return places.isEmpty() ? place : places.getFirst();
    }

    private JsonPointer missing(String path) {
        return roots.getLast().append(pointer(path));
    }

    /** The one field that has this text as its value or its key. Of several, the one that the message speaks of. */
    private Optional<JsonPointer> holder(String text, String detail) {
        List<JsonPointer> places = new ArrayList<>();
        collect(request, JsonPointer.empty(), text, places);
        if (places.size() > 1) {
            String before = detail.substring(0, detail.indexOf("'" + text + "'"));
            String after = detail.substring(before.length() + text.length());
            places.removeIf(place -> {
                String field = place.last().getMatchingProperty();
                return !before.endsWith(field + " ") && !after.contains(" as the " + field);
            });
        }
        return places.size() == 1 ? Optional.of(places.getFirst()) : Optional.empty();
    }

    private static void collect(JsonNode node, JsonPointer place, String text, List<JsonPointer> places) {
        // A reference such as fare@3 is quoted with or without its version.
        if (node.isTextual()
                && (node.textValue().equals(text) || node.textValue().startsWith(text + "@"))) {
            places.add(place);
        } else if (node.isArray()) {
            for (int i = 0; i < node.size(); i++) {
                collect(node.get(i), place.appendIndex(i), text, places);
            }
        } else {
            node.forEachEntry((key, value) -> {
                if (key.equals(text)) {
                    places.add(place.appendProperty(key));
                } else {
                    collect(value, place.appendProperty(key), text, places);
                }
            });
        }
    }
}
