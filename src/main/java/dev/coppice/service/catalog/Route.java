package dev.coppice.service.catalog;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where an alias sends its requests. This is a stored format. */
public record Route(
        int version, @Nullable Canary canary, @Nullable Shadow shadow) {
    /** A second version, which answers a share of the requests until someone, or its rule, ends that. */
    public record Canary(
            int version, Double percent, @Nullable CanaryRule rule) {
        public Canary {
            checkVersion(version, "canary.version");
            if (percent == null || !(percent >= 0 && percent <= 100)) {
                throw invalidRequest("'canary.percent' is required, as a number from 0 to 100.");
            }
            if (rule != null && (percent == 0 || percent == 100)) {
                throw invalidRequest(
                        "'canary.rule' compares two versions, so 'canary.percent' must leave each some requests.");
            }
        }
    }

    /** A second version, which scores a copy of the requests and answers nobody. */
    public record Shadow(int version) {
        public Shadow {
            checkVersion(version, "shadow.version");
        }
    }

    public Route {
        checkVersion(version, "version");
        if (canary != null && shadow != null) {
            throw invalidRequest("An alias has a 'canary' or a 'shadow', not both. Leave one out.");
        }
        if ((canary != null && canary.version() == version) || (shadow != null && shadow.version() == version)) {
            throw invalidRequest("Version %d cannot be its own %s. Name another."
                    .formatted(version, canary != null ? "canary" : "shadow"));
        }
    }

    /** A route that sends all requests to one version. */
    public static Route to(int version) {
        return new Route(version, null, null);
    }

    /** The main version, and then any second one. */
    public List<Integer> versions() {
        return canary != null
                ? List.of(version, canary.version())
                : shadow != null ? List.of(version, shadow.version()) : List.of(version);
    }

    private static void checkVersion(int version, String field) {
        if (version < 1) {
            throw invalidRequest("'" + field + "' is required, as a number from 1.");
        }
    }
}
