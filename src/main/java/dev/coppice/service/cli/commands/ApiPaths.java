package dev.coppice.service.cli.commands;

import com.google.common.net.UrlEscapers;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Routes of the API, with the user's names and values escaped. */
final class ApiPaths {
    static final String JOBS = "/api/v1/jobs";

    private ApiPaths() {}

    static String dataset(String name) {
        return "/api/v1/datasets/" + segment(name);
    }

    static String model(String reference) {
        return "/api/v1/models/" + segment(reference);
    }

    static String alias(String model, String alias) {
        return model(model) + "/aliases/" + segment(alias);
    }

    static String job(String id) {
        return JOBS + "/" + segment(id);
    }

    /** Empty, or a query with its question mark. A name may come more than once. */
    static String query(List<Map.Entry<String, String>> parameters) {
        return parameters.isEmpty()
                ? ""
                : parameters.stream()
                        .map(entry -> parameter(entry.getKey()) + "=" + parameter(entry.getValue()))
                        .collect(Collectors.joining("&", "?", ""));
    }

    /** Splits each {@code NAME=VALUE} at its first equals sign. */
    static List<Map.Entry<String, String>> pairs(String option, List<String> arguments) {
        return arguments.stream()
                .map(argument -> {
                    int equals = argument.indexOf('=');
                    if (equals < 1) {
                        throw new UsageException("%s takes NAME=VALUE, and not '%s'.".formatted(option, argument));
                    }
                    return Map.entry(argument.substring(0, equals), argument.substring(equals + 1));
                })
                .toList();
    }

    private static String segment(String text) {
        if (text.matches("\\.{0,2}")) {
            throw new UsageException("'" + text + "' is not a name.");
        }
        // A bare semicolon would end the name, and start its matrix parameters.
        return UrlEscapers.urlPathSegmentEscaper().escape(text).replace(";", "%3B");
    }

    private static String parameter(String text) {
        return UrlEscapers.urlFormParameterEscaper().escape(text);
    }
}
