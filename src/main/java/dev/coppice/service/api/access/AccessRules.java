package dev.coppice.service.api.access;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The role that each route needs. A route that is not here is for admins only, and fails a test. */
public final class AccessRules {
    private record Rule(String method, Pattern path, Role role) {}

    /** The rules in the order in which they are tried, the busiest routes first. A star in a path matches one name. */
    private static final List<Rule> RULES = Stream.of(
                    rules(
                            Role.PREDICT,
                            "POST",
                            "/api/v1/models/*/(?:predict|explain)",
                            "/v2/models/*(?:/versions/*)?/infer",
                            "/inference\\.GRPCInferenceService/ModelInfer"),
                    rules(
                            Role.ANYONE,
                            "POST",
                            "/inference\\.GRPCInferenceService/Server(?:Live|Ready)",
                            "/grpc\\.health\\.v1\\.Health/(?:Check|Watch)"),
                    rules(Role.PREDICT, "POST", "/inference\\.GRPCInferenceService/*"),
                    rules(Role.ANYONE, "GET", "/q/health(?:/live|/ready|/started)?", "/v2/health/(?:live|ready)"),
                    rules(Role.ANYONE, "GET", "/q/openapi(?:\\.json|\\.yaml)?", "/q/swagger-ui(?:/*)?"),
                    rules(Role.ANYONE, "GET", "/", "/console(?:/*)+"),
                    rules(Role.PREDICT, "GET", "/v2", "/v2/models/*(?:/versions/*)?(?:/ready|/config)?"),
                    rules(Role.PREDICT, "GET", "/api/v1/caller"),
                    rules(Role.ANYONE, "GET", "/api/v1/sign-in"),
                    rules(Role.ANYONE, "POST", "/api/v1/sign-in"),
                    rules(
                            Role.READ,
                            "GET",
                            "/q/metrics",
                            "/api/v1/cluster",
                            "/api/v1/webhooks",
                            "/api/v1/(?:changes|retention|summary)",
                            "/api/v1/(?:datasets|jobs|models|pipelines)/*/lineage",
                            "/api/v1/schedules(?:/*)?",
                            "/api/v1/datasets(?:/*(?:/rows|/content|/reading)?)?",
                            "/api/v1/jobs(?:/*(?:/events|/logs|/samples)?)?",
                            "/api/v1/pipelines(?:/*(?:/versions|/vocabularies/*)?)?",
                            "/api/v1/models(?:/*(?:/versions|/export|/drift|/aliases(?:/*(?:/history|/traffic|/log|/metrics)?)?)?)?"),
                    rules(Role.READ, "POST", "/api/v1/datasets/*/preview"),
                    rules(
                            Role.WRITE,
                            "PUT",
                            "/api/v1/datasets/*(?:/content|/reading)?",
                            "/api/v1/schedules/*",
                            "/api/v1/jobs/*/priority",
                            "/api/v1/models/*/aliases/*(?:/log)?"),
                    rules(
                            Role.WRITE,
                            "POST",
                            "/api/v1/datasets/*/demo",
                            "/api/v1/schedules/*/(?:pause|resume)",
                            "/api/v1/jobs(?:/dry-run|/*/cancel)?",
                            "/api/v1/datasets/*/reading/preview",
                            "/api/v1/models/*/(?:versions|export|aliases/*/(?:rollback|labels|log/flush))"),
                    rules(
                            Role.WRITE,
                            "DELETE",
                            "/api/v1/(?:datasets|jobs|pipelines|schedules)/*",
                            "/api/v1/models/*/baseline"),
                    rules(Role.ADMIN, "DELETE", "/api/v1/models/*(?:/aliases/*(?:/log)?)?"),
                    rules(Role.ADMIN, "POST", "/api/v1/retention/(?:dry-run|run)"),
                    rules(Role.ADMIN, "PUT", "/api/v1/cluster/size", "/api/v1/retention"))
            .flatMap(rules -> rules)
            .toList();

    private AccessRules() {}

    private static Stream<Rule> rules(Role role, String method, String... paths) {
        return Stream.of(paths)
                .map(path -> new Rule(method, Pattern.compile(path.replace("*", "[^/;]+") + "/?"), role));
    }

    /** {@code path} is normalized, as the router sees it. */
    public static Optional<Role> of(String method, String path) {
        String verb = method.equals("HEAD") ? "GET" : method;
        for (Rule rule : RULES) {
            if (rule.method().equals(verb) && rule.path().matcher(path).matches()) {
                return Optional.of(rule.role());
            }
        }
        return Optional.empty();
    }
}
