package dev.coppice.service.api.jobs;

import dev.coppice.lib.error.Checks;
import dev.coppice.messages.JobType;
import dev.coppice.service.api.Searching;
import dev.coppice.service.catalog.JobFilter;
import dev.coppice.service.catalog.JobState;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

/** The query parameters that choose jobs. */
public final class JobFilters {
    private static final int MAX_TAGS = 16;

    @RestQuery
    @Parameter(description = "Any of these states, with commas between them")
    @Nullable
    String state;

    @RestQuery
    @Parameter(description = "Any of these types, with commas between them")
    @Nullable
    String type;

    @RestQuery
    @Parameter(description = "A model that the job uses or makes, as `fare`, or one version, as `fare@3`")
    @Nullable
    String model;

    @RestQuery
    @Parameter(description = "A dataset that it reads or writes")
    @Nullable
    String dataset;

    @RestQuery
    @Parameter(description = "A pipeline that it applies or saves, by its name or as `name@3`")
    @Nullable
    String pipeline;

    @RestQuery
    @Parameter(description = "`NAME=VALUE`, or `NAME` for any value. Repeat it to ask for several tags")
    List<String> tag = List.of();

    @RestQuery
    @Parameter(description = "Who submitted it, as its `caller` says")
    @Nullable
    String caller;

    JobFilter filter() {
        Checks.that(tag.size() <= MAX_TAGS, "'tag' may be given " + MAX_TAGS + " times.");
        return new JobFilter(
                Searching.choices(state, "state", JobState.values()),
                types(type),
                reference(model, "model"),
                reference(dataset, "dataset"),
                reference(pipeline, "pipeline"),
                tag,
                caller);
    }

    static List<String> types(@Nullable String text) {
        List<String> types = Searching.values(text);
        types.forEach(JobType::of);
        return types;
    }

    private static @Nullable String reference(@Nullable String text, String name) {
        Checks.that(
                text == null || text.matches("[^@]+(@[1-9]\\d*)?"),
                "'%s' must be a name, or a name and a number as in fare@3. An alias moves, so it cannot choose jobs."
                        .formatted(name));
        return text;
    }
}
