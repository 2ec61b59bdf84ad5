package dev.coppice.service.api;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.dataset.CsvOptions;
import dev.coppice.lib.error.Suggestions;
import dev.coppice.service.api.transport.Bodies;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.container.ResourceInfo;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jboss.resteasy.reactive.RestQuery;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/** Refuses a query parameter that its route does not take, which would otherwise be ignored. */
public final class QueryFilter {
    private static final List<String> CSV_OPTIONS = Stream.of(CsvOptions.class.getRecordComponents())
            .map(RecordComponent::getName)
            .toList();

    /** Marks a route that also takes the {@code csv} options. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.METHOD)
    public @interface CsvParameters {
        /** Whether the body is a dataset, which has {@code types} too, and is text whatever its Content-Type. */
        boolean upload() default false;
    }

    private final Map<Method, List<String>> declared = new ConcurrentHashMap<>();

    @ServerRequestFilter
    public void filter(HttpServerRequest request, ResourceInfo route) {
        if (request.query() == null || !String.valueOf(request.path()).contains("/api/")) {
            return;
        }
        List<String> own = declared.computeIfAbsent(route.getResourceMethod(), QueryFilter::names);
        CsvParameters csv = route.getResourceMethod().getAnnotation(CsvParameters.class);
        boolean text = csv != null && (csv.upload() || Bodies.hasType(request, "text/csv"));
        QueryParameters.parameters(request).forEach((name, values) -> {
            String option = name.startsWith("csv.") ? name.substring("csv.".length()) : name;
            if (!own.contains(name)
                    && !(text && CSV_OPTIONS.contains(option))
                    && !(csv != null && csv.upload() && name.startsWith(QueryParameters.TYPES))) {
                throw invalidRequest("Unknown query parameter '%s'. %s"
                        .formatted(
                                name,
                                hint(
                                        name,
                                        csv != null && CSV_OPTIONS.contains(option),
                                        request,
                                        text
                                                ? Stream.concat(own.stream(), CSV_OPTIONS.stream())
                                                        .toList()
                                                : own)));
            }
            if (Set.copyOf(values).size() > 1
                    && !List.of("columns", "nullValues", "tag").contains(option)) {
                throw invalidRequest("The query parameter '" + name + "' is given twice. Keep one.");
            }
        });
    }

    private static String hint(String name, boolean csvOption, HttpServerRequest request, List<String> known) {
        if (csvOption) {
            return "It is for a body with Content-Type: text/csv.";
        }
        String nearest = known.isEmpty() ? "This route takes none." : Suggestions.hint(name, known);
        return String.valueOf(request.path()).contains("/models/")
                        && List.of("version", "alias").contains(name)
                ? "Name it in the path, as in /models/fare@2. " + nearest
                : nearest;
    }

    private static List<String> names(Method route) {
        return Stream.of(route.getParameters())
                .flatMap(parameter -> parameter.isAnnotationPresent(BeanParam.class)
                        ? Stream.of(parameter.getType().getDeclaredFields())
                                .filter(field -> field.isAnnotationPresent(RestQuery.class))
                                .map(Field::getName)
                        : parameter.isAnnotationPresent(RestQuery.class)
                                ? Stream.of(parameter.getName())
                                : Stream.empty())
                .toList();
    }
}
