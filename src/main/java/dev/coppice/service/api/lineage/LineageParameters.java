package dev.coppice.service.api.lineage;

import dev.coppice.service.api.QueryParameters;
import dev.coppice.service.catalog.LineageGraph;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The query parameters that say how much of a lineage is wanted. */
public final class LineageParameters {
    private static final int MAX_JOBS = 1000;

    @RestQuery
    @Parameter(
            description =
                    "`both` (the default), `upstream` for what it was made of, or `downstream` for what was made of it")
    @Nullable
    String direction;

    @RestQuery
    @Parameter(description = "How many jobs away to go; by default all the way")
    @Nullable
    String depth;

    @RestQuery
    @Parameter(description = "The most jobs, from 1 to 1000; 100 by default")
    @Nullable
    String limit;

    public LineageGraph.Reach reach() {
        return new LineageGraph.Reach(
                switch (QueryParameters.choice(direction, "direction", "both", "upstream", "downstream")) {
                    case "upstream" -> List.of(LineageGraph.Direction.UPSTREAM);
                    case "downstream" -> List.of(LineageGraph.Direction.DOWNSTREAM);
                    default -> List.of(LineageGraph.Direction.values());
                },
                (int) QueryParameters.number(depth, "depth", 0, MAX_JOBS, MAX_JOBS),
                (int) QueryParameters.number(limit, "limit", 1, MAX_JOBS, 100));
    }
}
